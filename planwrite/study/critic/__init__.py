"""Train the critic on a study's votes, and on the suggestions that writers took or refused."""
