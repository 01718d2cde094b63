"""The recurrent networks of Plan-and-Write (Yao et al. 2019)."""
