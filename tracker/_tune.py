T: dict = {}
