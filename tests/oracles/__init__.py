"""Plain float64 NumPy versions of the methods and metrics, written straight from the maths.

The tests hold the fast code to them, and the benchmark times the fast code against them.
"""
