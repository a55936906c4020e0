import pickle

import numpy
import pandas
import polars
import pyarrow
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import headrace
from headrace.sklearn import Preprocessor


def generated(rows=3000):
    r = numpy.random.default_rng(1)
    frame = pandas.DataFrame(
        {"a": r.normal(50, 9, rows), "b": r.lognormal(0, 2, rows), "c": r.integers(0, 99, rows) / 1}
    )
    frame["city"], frame["grade"] = r.choice(["Oslo", "Lima", "Zürich"], rows), r.choice([-2.5, 1, 700], rows)
    return frame.mask(r.random(frame.shape) < 0.1)


def compare(frame):
    """The first three columns are numbers, and the last two categories."""
    a, b, c, hot, labelled = frame.columns
    ours = Preprocessor(
        impute={a: "mean", b: "median", c: "constant", hot: "mode", labelled: "mode"},
        scale={a: "standard", b: "minmax", c: "standard"},
        onehot=[hot],
        label=[labelled],
        fill_value=3,
    )
    steps = [
        (SimpleImputer(), StandardScaler()),
        (SimpleImputer(strategy="median"), MinMaxScaler()),
        (SimpleImputer(strategy="constant", fill_value=3), StandardScaler()),
        (SimpleImputer(strategy="most_frequent"), OneHotEncoder(sparse_output=False)),
        (SimpleImputer(strategy="most_frequent"), OrdinalEncoder()),
    ]
    parts = [(str(i), make_pipeline(*pair), [frame.columns[i]]) for i, pair in enumerate(steps)]
    theirs = ColumnTransformer(parts, verbose_feature_names_out=False).fit(frame[::2])
    numpy.testing.assert_allclose(
        ours.fit(frame[::2]).transform(frame), theirs.transform(frame), rtol=1e-12, atol=1e-12
    )
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


def test_agrees_on_generated_data():
    compare(generated(60_000))


def test_agrees_on_penguins(root):
    path = root.parent / "shared/data/penguins_raw.csv"
    if not path.exists():
        pytest.skip("penguins_raw.csv is absent")
    compare(pandas.read_csv(path)[["Body Mass (g)", "Delta 15 N (o/oo)", "Culmen Depth (mm)", "Island", "Sex"]])


def test_every_kind_of_table_gives_the_same_plan_and_bits():
    frame = generated()
    settings = {"impute": {0: "median", 1: "mean", 3: "mode"}, "scale": "standard", "onehot": [3], "label": [4]}
    fitted = Preprocessor(**settings, unknown="other").fit(frame)
    want = fitted.transform(frame)
    arrow = pyarrow.Table.from_pandas(frame)
    typed = frame.convert_dtypes().astype({"city": "category"})
    as_enum = polars.from_arrow(arrow).cast({"city": polars.Enum(["Zürich", "Oslo", "Lima"])})
    for table in (typed, arrow, polars.from_arrow(arrow), as_enum, frame.to_numpy(), frame.to_numpy().tolist()):
        assert Preprocessor(**settings, unknown="other").fit_transform(table).tobytes() == want.tobytes(), type(table)
    result = fitted.plan_.apply().run(frame[frame.columns[::-1]])
    assert numpy.asarray(result).tobytes() == want.tobytes()
    assert list(result.to_pandas().columns) == result.to_polars().columns == list(fitted.get_feature_names_out())
    numbers = frame[["a", "b", "c"]].to_numpy()
    layouts = (numpy.ascontiguousarray(numbers), numpy.asfortranarray(numbers), numbers.astype(">f8"))
    assert len({Preprocessor(impute="mean").fit_transform(layout).tobytes() for layout in layouts}) == 1


def test_in_a_pipeline():
    frame = generated(400)
    y = frame["a"].fillna(50) > 50
    ours = Preprocessor(impute="mean", scale="standard", onehot=["city", "grade"], unknown="ignore")
    search = GridSearchCV(make_pipeline(ours, LogisticRegression()), {"preprocessor__impute": ["mean", "median"]}, cv=2)
    assert pickle.loads(pickle.dumps(search.fit(frame, y))).score(frame, y) > 0.9
    assert "grade_-2.5" in ours.set_output(transform="pandas").fit_transform(frame)


def test_faults_name_the_column():
    frame = generated(50).dropna()
    with pytest.raises(headrace.HeadraceTransformError, match='"city".*needs label or one-hot'):
        Preprocessor().fit(frame)
    with pytest.raises(headrace.HeadraceTransformError, match='"city", row 1: "Paris".*108'):
        Preprocessor(onehot=["city"]).fit(frame).transform(frame.assign(city="Paris"))
    with pytest.raises(ValueError, match="'town'"):
        Preprocessor(onehot=["town"]).fit(frame)
    with pytest.raises(ValueError, match="'id' has too many digits"):
        Preprocessor(label=["id"]).fit(pandas.DataFrame({"id": [2**60, 2**60 + 1]}))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_own_checks():
    check_estimator(Preprocessor(impute="mean", scale="standard"))
