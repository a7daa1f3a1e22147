"""The default aligner. `aligner.py` shows the order of its steps. Times are in 20 ms frames unless a name says ms."""
