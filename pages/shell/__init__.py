"""What stands around every screen: navigation, the address, sign-in and the visitor's state."""
