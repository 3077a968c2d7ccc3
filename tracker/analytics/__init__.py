"""How many, where and for how long: answers drawn from tracks."""
