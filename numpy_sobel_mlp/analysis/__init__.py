"""Running experiments, and finding out how good a model is and why."""
