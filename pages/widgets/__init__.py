"""The parts that screens are made of. Those of one screen alone are in a folder of its name."""
