"""Results as files and text to pass on. Names stay text in all of them."""
