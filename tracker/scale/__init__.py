"""How large people are at each place in the picture, and what shape they have."""
