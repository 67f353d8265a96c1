"""The models that a daemon serves, and which one a stream gets."""

from collections.abc import Sequence
from pathlib import Path

from vtlive import FRAME_MS
from vtlive.daemon.protocol import ModelInfo, Options
from vtlive.engine import Model, load_models
from vtlive.engine.audio_stream import LIVE_LOOKAHEAD_MS
from vtlive.engine.model import SHIPPED
from vtlive.engine.model_json import Kind
from vtlive.errors import VtliveError
from vtlive.phones import accent_of


class Catalogue:
    """The given folders' models, then the shipped ones. The first of each kind is its default."""

    def __init__(self, folders: Sequence[Path] = (), lookahead_ms: float | None = None) -> None:
        self._named: dict[str, Model] = {}
        self.defaults: dict[Kind, Model] = {}
        for folder in (*folders, SHIPPED):
            for model in load_models(folder).values():
                name = model.name if model.name not in self._named else f"{model.name}-{len(self._named) + 1}"
                self._named[name] = model
                self.defaults.setdefault(model.kind, model)
        self.channels = {name for model in self._named.values() for name in model.variable_names + model.signal_names}
        self._lookahead_ms = lookahead_ms
        self._farthest = max(self.defaults.values(), key=lambda model: model.max_lookahead_ms)
        self._farthest.lookahead_frames(lookahead_ms)

    def check(self, options: Options) -> None:
        """Refuse options that no kind of input could use."""
        accent_of(options.language)
        if options.model is not None:
            self._find(options.model).lookahead_frames(options.lookahead_ms)
        elif (options.lookahead_ms or 0) > self._farthest.max_lookahead_ms:
            limits = ", ".join(f"0 to {each.max_lookahead_ms} ms for {kind}" for kind, each in self.defaults.items())
            raise VtliveError(f"the models take a lookahead from {limits}, not {options.lookahead_ms:g}")

    def choose(self, kind: Kind, options: Options) -> tuple[Model, float]:
        """The model and the lookahead, in milliseconds, for a stream of one kind of input."""
        model = self._find(options.model) if options.model else self.defaults.get(kind) or self._find(kind)
        if model.kind != kind:
            raise VtliveError(f"this input needs a model of the kind '{kind}', and '{options.model}' is not one")
        return model, self._default_lookahead_ms(model) if options.lookahead_ms is None else options.lookahead_ms

    def describe(self) -> list[ModelInfo]:
        return [
            ModelInfo(
                name,
                model.kind,
                model is self.defaults[model.kind],
                model.articulators,
                model.max_lookahead_ms,
                model.lookahead_frames(self._default_lookahead_ms(model)) * FRAME_MS,
            )
            for name, model in self._named.items()
        ]

    def _find(self, name: str) -> Model:
        model = (self.defaults | self._named).get(name)
        if model is None:
            raise VtliveError(f"this daemon has no model '{name}'; it has {', '.join(self._named)}")
        return model

    def _default_lookahead_ms(self, model: Model) -> float:
        usual_ms = LIVE_LOOKAHEAD_MS if model.kind == "audio" else model.max_lookahead_ms
        return min(usual_ms if self._lookahead_ms is None else self._lookahead_ms, model.max_lookahead_ms)
