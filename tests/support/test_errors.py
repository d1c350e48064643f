from topicmood.support.errors import with_flags


def test_options_become_flags_and_other_code_stays():
    message = 'Lower `min_count`, use `engine="svi"` or `chains=4`, or run `dask worker HOST`.'
    assert (
        with_flags(message) == "Lower --min-count, use --engine svi or --chains 4, or run `dask worker HOST`."
    )
