from typer import Exit

from vtlive.cli._options import Model


def doctor(model: Model = None) -> None:
    """Check the models, sound, graphics and video, and name the fix for what is wrong."""
    from vtlive.cli._checks import findings

    healthy = True
    for name, works, message in findings(model):
        print(f"{'ok' if works else 'PROBLEM':9}{name:12}{message}", flush=True)
        healthy &= works
    if not healthy:
        raise Exit(1)
