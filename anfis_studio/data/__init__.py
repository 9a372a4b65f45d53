"""Tables: reading them, and turning them into inputs and targets."""
