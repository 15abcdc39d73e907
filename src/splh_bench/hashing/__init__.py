"""What a method is, and SPLH. `learner.py` is the base of all methods.

`maths/` has the pieces that methods share, and `saving/` writes and reads their models.
"""
