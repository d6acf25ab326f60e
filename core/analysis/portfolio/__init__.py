"""What only many experiments together can tell, and plans for the next one."""
