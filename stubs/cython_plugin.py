"""Teaches mypy two forms of Cython that no stub can express: structs, and arrays in annotations."""

from mypy.exprtotype import expr_to_unanalyzed_type
from mypy.nodes import ARG_OPT, GDEF, MDEF, Argument, SymbolTableNode, Var
from mypy.plugin import AnalyzeTypeContext, DynamicClassDefContext, Plugin
from mypy.plugins.common import add_method_to_class
from mypy.types import NoneType, RawExpressionType, Type


def define_struct(context: DynamicClassDefContext) -> None:
    """Makes `Name = cython.struct(field=type, ...)` a class with those fields."""
    api, call = context.api, context.call
    kinds = [api.anal_type(expr_to_unanalyzed_type(each, api.options)) for each in call.args]
    if None in kinds:  # they are defined later, and mypy will come back
        return
    info = api.basic_new_typeinfo(context.name, api.named_type("builtins.object"), call.line)
    arguments = []
    for name, kind in zip(call.arg_names, kinds, strict=True):
        field = Var(name, kind)
        field.info, field._fullname = info, f"{info.fullname}.{name}"
        info.names[name] = SymbolTableNode(MDEF, field)
        arguments.append(Argument(Var(name), kind, None, ARG_OPT))
    add_method_to_class(api, info.defn, "__init__", arguments, NoneType())
    api.add_symbol_table_node(context.name, SymbolTableNode(GDEF, info))


def analyse_array(context: AnalyzeTypeContext) -> Type:
    """Reads `T[7]` as a pointer to T, and any other type as usual."""
    api, written = context.api, context.type
    if len(written.args) == 1 and isinstance(written.args[0], RawExpressionType):
        return api.named_type("cython.pointer", [api.analyze_type(written.copy_modified(args=()))])
    return None


class CythonPlugin(Plugin):
    def get_dynamic_class_hook(self, fullname: str):
        return define_struct if fullname == "cython.struct" else None

    def get_type_analyze_hook(self, fullname: str):
        return None


def plugin(version: str) -> type[Plugin]:
    return CythonPlugin
