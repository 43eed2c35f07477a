"""Teaches mypy two forms of Cython that no stub can express: structs and arrays."""

from collections.abc import Callable
from functools import partial

from mypy.exprtotype import expr_to_unanalyzed_type
from mypy.nodes import (
    ARG_OPT,
    GDEF,
    MDEF,
    Argument,
    Expression,
    IndexExpr,
    IntExpr,
    SymbolTableNode,
    TypeAlias,
    TypeInfo,
    Var,
)
from mypy.plugin import (
    AnalyzeTypeContext,
    AttributeContext,
    DynamicClassDefContext,
    Plugin,
    SemanticAnalyzerPluginInterface,
)
from mypy.plugins.common import add_method_to_class
from mypy.types import Instance, NoneType, Type, get_proper_type


def read_type(written: Expression, api: SemanticAnalyzerPluginInterface) -> Type | None:
    """Returns the type that an expression names, or None if it is not defined yet."""
    if isinstance(written, IndexExpr) and isinstance(written.index, IntExpr):
        item = read_type(written.base, api)
        return item and api.named_type("cython.pointer", [item])
    return api.anal_type(expr_to_unanalyzed_type(written, api.options))


def define_struct(context: DynamicClassDefContext) -> None:
    """Makes `Name = cython.struct(field=type, ...)` a class with those fields."""
    api, call = context.api, context.call
    kinds = [read_type(each, api) for each in call.args]
    if None in kinds:  # they are defined later, and mypy will come back
        return
    info = api.basic_new_typeinfo(context.name, api.named_type("builtins.object"), call.line)
    info.metadata["struct"] = {}
    arguments = []
    for name, kind in zip(call.arg_names, kinds, strict=True):
        field = Var(name, kind)
        field.info, field._fullname = info, f"{info.fullname}.{name}"
        info.names[name] = SymbolTableNode(MDEF, field)
        arguments.append(Argument(Var(name), kind, None, ARG_OPT))
    add_method_to_class(api, info.defn, "__init__", arguments, NoneType())
    api.add_symbol_table_node(context.name, SymbolTableNode(GDEF, info))


def analyse_array(item: Type, context: AnalyzeTypeContext) -> Type:
    """Reads `T[7]` as a pointer to T, and `T` as itself."""
    return context.api.named_type("cython.pointer", [item]) if context.type.args else item


def field_type(context: AttributeContext) -> Type:
    """Gives `pointer.field` the type of the struct's field, as Cython does."""
    assert isinstance(context.type, Instance)
    item, name = get_proper_type(context.type.args[0]), context.context.name
    if not isinstance(item, Instance):
        return context.default_attr_type
    if name not in item.type.names:
        context.api.fail(f'"{item.type.name}" has no field "{name}"', context.context)
        return context.default_attr_type
    return item.type.names[name].type


class CythonPlugin(Plugin):
    def get_dynamic_class_hook(self, fullname: str) -> Callable[[DynamicClassDefContext], None] | None:
        return define_struct if fullname in ("cython.struct", "cython.union") else None

    def get_attribute_hook(self, fullname: str) -> Callable[[AttributeContext], Type] | None:
        return field_type if fullname.startswith("cython.pointer.") and "__" not in fullname else None

    def get_type_analyze_hook(self, fullname: str) -> Callable[[AnalyzeTypeContext], Type] | None:
        if not fullname.startswith(("cython.", "matchyard.")):
            return None
        node = getattr(self.lookup_fully_qualified(fullname), "node", None)
        if isinstance(node, TypeAlias) and node.module == "cython" and not node.alias_tvars:
            return partial(analyse_array, node.target)
        if isinstance(node, TypeInfo) and "struct" in node.metadata:
            return partial(analyse_array, Instance(node, []))
        return None


def plugin(version: str) -> type[Plugin]:
    return CythonPlugin
