"""Spark ML Estimators whose Params derive from a class of options."""

from typing import Any, ClassVar

from pyspark.ml import Estimator
from pyspark.ml.param import Param, Params
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable

from textmine_spark.options.base import Options, one_line, takes


class OptionsEstimator(Estimator, DefaultParamsReadable, DefaultParamsWritable):
    options_class: ClassVar[type[Options]]

    def __init_subclass__(cls, options: type[Options]) -> None:
        super().__init_subclass__()
        cls.options_class = options
        # Spark ML saves a class's module, so it gets the public one, which never moves.
        cls.__module__ = "textmine_spark"
        for name, field in options.model_fields.items():
            setattr(cls, name, Param(Params._dummy(), name, one_line(field.description)))

        def __init__(self: OptionsEstimator, **values: Any) -> None:
            OptionsEstimator.__init__(self, **values)

        __init__.__doc__ = cls.__doc__
        cls.__init__ = takes(options)(__init__)  # type: ignore[method-assign]

    def __init__(self, **values: Any) -> None:
        super().__init__()
        self._setDefault(**{name: field.default for name, field in self.options_class.model_fields.items()})
        self.setParams(**values)

    def setParams(self, **values: Any) -> OptionsEstimator:
        """Change options, and check them at once."""
        checked = self.options_class.check({**self._given(), **values})
        for name in values:
            self.clear(self.getParam(name))
        return self._set(**checked.model_dump(exclude_unset=True))

    def _given(self) -> dict[str, Any]:
        return {param.name: self.getOrDefault(param) for param in self.params if self.isSet(param)}

    def _options(self) -> Any:
        return self.options_class.check(self._given())
