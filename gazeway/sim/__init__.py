"""The world: road, vehicles, traffic, automation, collisions and sensors."""
