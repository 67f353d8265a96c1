"""`picture` turns frames and a `look` into a display list, and `painters` draw that.

A `scene` joins the two for Qt, and is shown by a `widget`, the `live` window and `video`.
"""
