from typing import Any, TypeAlias

Handler: TypeAlias = Any
Lane: TypeAlias = Any
WarriorState: TypeAlias = Any

def expect(condition: int, usual: int) -> int: ...
def fetch_and_add(counter: object, amount: int) -> int: ...
