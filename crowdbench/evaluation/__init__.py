"""From a suite to stored runs. Truth stays in this process; aggregators run in others."""
