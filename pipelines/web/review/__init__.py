"""The review page's server side. The page itself is in `static/review`."""
