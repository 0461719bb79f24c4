"""What road users look like: flat from above, and as simple solids from the driver's seat. Lengths are in metres."""
