"""What a user may ask of a build, and what each way of building would cost."""
