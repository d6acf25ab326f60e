"""What the counts mean: which variant is the control, which metric decides, and which way is better."""
