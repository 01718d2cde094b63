"""Finish, continue, revise and summarise a writer's prose, on any model that follows a prompt."""
