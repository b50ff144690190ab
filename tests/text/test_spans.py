import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textmine_spark.text.buffers import distinct_spans


def check(spans):
    data = np.frombuffer(b" ".join(spans), np.uint8)
    ends = np.cumsum([len(span) + 1 for span in spans]) - 1
    codes, distinct = distinct_spans(data, np.column_stack([ends - list(map(len, spans)), ends]).ravel())
    assert distinct.to_pylist() == list(dict.fromkeys(spans))
    assert distinct.take(codes).to_pylist() == spans


@given(
    st.lists(
        st.lists(st.sampled_from([b"\0", b"\xff", b"a", b"abcdefg"]), max_size=4).map(b"".join), min_size=1
    )
)
def test_spans_are_numbered_by_their_bytes(spans):
    check(spans)


def test_the_table_grows():
    check([f"{number % 40_000:0{number % 20}}".encode() for number in range(100_000)])
