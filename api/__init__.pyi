from .preprocessing.errors import InputError as InputError
