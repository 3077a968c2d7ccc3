from benchmarks.counting import compare


def test_crossings_on_pets_are_within_5_percent_of_the_labels(data):
    rows = compare()
    labelled, ours = (sum(row[column] for row in rows) for column in (1, 2))
    assert len(rows) == 12
    assert abs(ours - labelled) <= 0.05 * labelled
    assert sum(abs(found - true) for _, true, found in rows) <= 0.05 * labelled
