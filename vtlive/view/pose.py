from vtlive.view.picture.posture import Posture as Pose

__all__ = ["Pose"]
