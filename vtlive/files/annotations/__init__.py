"""Files of timed labels, read as phones.

A format is one module that yields `entry.Entry`, and one line in `formats.py`. `survey/` finds what a file leaves
unsaid, and `annotation.py` joins the two.
"""
