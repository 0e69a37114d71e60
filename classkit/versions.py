"""What the grader runs answers on, and how students' own computers differ: see docs/versions.md."""

OLDEST_PYTHON = (3, 11)
# The series that every installation of the grader has, by the name under which each is imported.
LIBRARIES = {
    "matplotlib": "3.10",
    "numpy": "2.3",
    "pandas": "2.3",
    "scipy": "1.16",
    "seaborn": "0.13",
    "sklearn": "1.7",
    "sympy": "1.14",
    "tqdm": "4",
}
# These come with them.
COMPANIONS = (
    *("classkit", "IPython", "PIL", "dateutil", "joblib", "mpl_toolkits", "mpmath", "pylab"),
    *("pytest", "pytz", "yaml"),
)
# Libraries of Colab or Anaconda that an answer could compute with, each with its name for pip.
# Only these hold a grade. A name that a student made up must never be offered for installing.
INSTALLABLE = {
    **{
        name: name
        for name in (
            *LIBRARIES,
            *("altair", "astropy", "autograd", "bokeh", "bottleneck", "cvxopt", "cvxpy", "dask"),
            *("duckdb", "einops", "flax", "geopandas", "gymnasium", "h5py", "imageio"),
            *("jax", "keras", "librosa", "lightgbm", "lxml", "mlxtend"),
            *("more_itertools", "natsort", "networkx", "nltk", "numba", "numexpr", "openpyxl"),
            *("opt_einsum", "optax", "patsy", "plotly", "plotnine", "polars", "prettytable"),
            *("pyarrow", "pymc", "regex", "shapely", "sortedcontainers", "spacy"),
            *("statsmodels", "tabulate", "tensorflow", "termcolor", "toolz", "torch"),
            *("torchvision", "transformers", "xarray", "xgboost"),
        )
    },
    "cv2": "opencv-python-headless",
    "imblearn": "imbalanced-learn",
    "pywt": "PyWavelets",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
}
# Names that NumPy 1 and the SciPy of its time had, each with what to write now.
DROPPED = {
    **{
        f"numpy.{old}": f"np.{new}"
        for new, olds in {
            "inf": "Inf Infinity infty PINF",
            "nan": "NaN NAN",
            "float64": "float_",
            "complex128": "complex_ cfloat",
            "longdouble": "longfloat",
            "bool_": "bool8",
            "intp": "int0",
            "bytes_": "string_",
            "str_": "unicode_",
            "prod": "product",
            "cumprod": "cumproduct",
            "all": "alltrue",
            "any": "sometrue",
            "round": "round_",
            "sort": "msort",
            "asarray": "asfarray",
            "asmatrix": "mat",
            "exceptions.RankWarning": "RankWarning",
            "exceptions.ComplexWarning": "ComplexWarning",
            "exceptions.VisibleDeprecationWarning": "VisibleDeprecationWarning",
            "exceptions.AxisError": "AxisError",
        }.items()
        for old in olds.split()
    },
    **{f"numpy.{name}": name for name in ("int", "float", "complex", "object", "str")},
    "numpy.NINF": "-np.inf",
    "numpy.PZERO": "0.0",
    "numpy.NZERO": "-0.0",
    "numpy.math": "math",
    "numpy.ndarray.ptp": "np.ptp(array)",
    "numpy.ndarray.itemset": "array[index] = value",
    **{f"scipy.linalg.{name}": f"np.{name}" for name in ("tri", "tril", "triu")},
    "scipy.integrate.simps": "scipy.integrate.simpson",
    "scipy.integrate.trapz": "scipy.integrate.trapezoid",
    "scipy.integrate.cumtrapz": "scipy.integrate.cumulative_trapezoid",
    "scipy.misc.derivative": "scipy.differentiate.derivative",
}
# Second names for NumPy's functions. To ban either is to ban both.
SYNONYMS = {
    f"numpy.{second}": f"numpy.{usual}"
    for second, usual in {
        "absolute": "abs",
        "amax": "max",
        "amin": "min",
        "around": "round",
        "concat": "concatenate",
        "in1d": "isin",
        "permute_dims": "transpose",
        "pow": "power",
        "row_stack": "vstack",
        "trapz": "trapezoid",
    }.items()
}
T_STRING = "t-string"
# What a newer Python brought, and the grader does not make up for on an older one.
NEWER = {
    **dict.fromkeys(["random.binomialvariate", "typing.override"], (3, 12)),
    **dict.fromkeys(["copy.replace", "statistics.kde", "statistics.kde_random"], (3, 13)),
    **dict.fromkeys(["typing.ReadOnly", "typing.TypeIs", "warnings.deprecated"], (3, 13)),
    **dict.fromkeys(["heapq.heapify_max", "heapq.heappop_max", "heapq.heappush_max"], (3, 14)),
    **dict.fromkeys(["functools.Placeholder", "operator.is_none", T_STRING], (3, 14)),
}
