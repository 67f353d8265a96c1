"""Many files on this machine's cores or on a cluster, for `replay`, `render` and `fit` alike."""
