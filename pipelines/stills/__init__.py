"""Still pictures: reading them, and writing what `segment` finds in them."""
