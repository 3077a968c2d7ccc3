"""A tree of recordings, tracked on all cores or on a cluster."""
