"""`compare`: what each monitor prevents and costs."""
