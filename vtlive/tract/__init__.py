"""The names and sizes that frames share. docs/frames.md defines each."""

from vtlive.tract.channels import CHANNELS, SIGNALS, TRACT_VARIABLES

__all__ = ["ARTICULATORS", "CHANNELS", "CONTACT_MM", "LANDMARKS", "POINTS", "SIGNALS", "TRACT_VARIABLES", "Landmarks"]

POINTS = 50
CONTACT_MM = 0.5
ARTICULATORS = (
    "tongue",
    "upper-lip",
    "lower-lip",
    "upper-incisor",
    "lower-incisor",
    "soft-palate",
    "pharynx",
    "epiglottis",
    "thyroid-cartilage",
    "arytenoid",
    "vocal-folds",
)

Landmarks = dict[str, dict[str, int]]  # by articulator and name, the number of a contour's point
# Those of the shipped anatomy. Each model states its own.
LANDMARKS: Landmarks = {
    "tongue": {"root": 0, "tip": 40},
    "upper-lip": {"gum": 0, "lowest": 17, "foremost": 32},
    "lower-lip": {"gum": 0, "highest": 17, "foremost": 32},
    "upper-incisor": {"palate-back": 0, "ridge": 23, "gum-line": 29, "tip": 40},
    "lower-incisor": {"gum-line": 17, "tip": 33},
    "soft-palate": {"uvula": 21, "knee": 34},
    "epiglottis": {"stalk": 0, "tip": 29},
    "vocal-folds": {"back": 0, "front": 24},
}
