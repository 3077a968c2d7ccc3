"""Pages for the browser: the live preview, the review page and the report."""
