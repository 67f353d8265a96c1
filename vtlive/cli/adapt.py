from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from vtlive.cli._corpus import PixelMm, require_train_extra
from vtlive.cli._options import Language, Model, Overwrite

SpeakerKind = Literal["man", "woman", "child"]


def adapt(
    out: Annotated[Path, Option(metavar="MODEL", help="The model folder to write.")],
    tracing: Annotated[
        Path | None, Argument(metavar="[TRACING]", help="Contours of the new speaker: npz, SPAN or ArtSpeech.")
    ] = None,
    model: Model = None,
    frame: Annotated[int | None, Option(metavar="N", help="Its frame, from 0.  [default: the median of all]")] = None,
    phone: Annotated[str | None, Option(metavar="IPA", help="What that frame shows, if known; sil for rest.")] = None,
    language: Language = None,
    pixel_mm: PixelMm = None,
    to: Annotated[SpeakerKind | None, Option(help="Typical proportions, in place of a tracing.")] = None,
    model_is: Annotated[SpeakerKind | None, Option(help="Whose proportions --model has, for --to.")] = None,
    mouth: Annotated[float, Option(metavar="SHARE", help="Scale the mouth's length.")] = 1.0,
    pharynx: Annotated[float, Option(metavar="SHARE", help="Scale the pharynx's length.")] = 1.0,
    angle: Annotated[float, Option(metavar="DEGREES", help="Widen the angle between them.")] = 0.0,
    palate: Annotated[float, Option(metavar="MM", help="Raise the palate's dome.")] = 0.0,
    overwrite: Overwrite = False,
) -> None:
    """Give a model another speaker's anatomy, from one traced frame or from proportions."""
    require_train_extra()
    from vtlive.engine.model import SHIPPED
    from vtlive.errors import VtliveError
    from vtlive.files.output import refuse_inputs
    from vtlive.mri import adaptation
    from vtlive.mri.warp import Proportions
    from vtlive.phones import parse_phone

    folder, proportions = model or SHIPPED, Proportions(mouth, pharynx, angle, palate)
    if (tracing is None) == (to is None and proportions == Proportions()):
        raise VtliveError("give either a tracing, or proportions: --to, --mouth, --pharynx, --angle or --palate")
    refuse_inputs(out, [tracing])
    target: adaptation.Tracing | Proportions = proportions
    if tracing is not None:
        shown = None if phone is None else parse_phone(phone, "ipa", language)
        target = adaptation.read_tracing(tracing, frame, pixel_mm, shown)
    elif to is not None:
        target = adaptation.relative_to(to, folder, model_is, proportions)
    found, kept = adaptation.adapt(folder, out, target, overwrite)
    print(
        f"{out}: mouth {found.mouth:.2f}, pharynx {found.pharynx:.2f}, angle {found.angle_deg:+.1f} degrees, "
        f"palate {found.palate_mm:+.1f} mm" + ("" if kept is None else f"; {kept:.0%} of touching frames still touch")
    )
