"""Labels, a worker report and a reusable model from a user's own annotations."""
