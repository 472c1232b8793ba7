"""Getting a live model, for `toollab model` and the "Get a live model" button alike."""
