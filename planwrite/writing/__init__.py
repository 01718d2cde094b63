"""Operations on a draft, and the worker that generates for them."""
