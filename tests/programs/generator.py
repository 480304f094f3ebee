"""Writes random C++ programs against runner.h. They have no undefined or unspecified behaviour."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Scope:
    tensors: tuple[str, ...]
    ints: tuple[str, ...]
    doubles: tuple[str, ...]
    records: tuple[str, ...]
    result: str
    counters: tuple[str, ...] = ()  # Read, but never written.
    rows: tuple[str, ...] = ("s.row",)  # int64 of any length.
    can_resize: bool = True  # No loop is walking a container.
    can_break: bool = False
    can_continue: bool = False
    depth: int = 0


@dataclass
class Helper:
    name: str
    result: str


@dataclass
class Generator:
    seed: int
    helpers: list[Helper] = field(default_factory=list)
    names: int = 0

    def __post_init__(self) -> None:
        self.random = random.Random(self.seed)
        self.has_effects = self.random.random() < 0.3
        self.can_fail = self.random.random() < 0.4
        self.has_sizes = self.random.random() < 0.5

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def pick(self, *options: Callable[[], str]) -> str:
        return self.random.choice(options)()

    def small(self) -> int:
        return self.random.randint(1, 6)

    def tensor(self, s: Scope, depth: int = 2) -> str:
        """An int64[2]."""
        if depth == 0 or self.random.random() < 0.3:
            return self.random.choice(s.tensors)
        inner = depth - 1
        return self.pick(
            lambda: (
                f"({self.tensor(s, inner)} {self.random.choice('+-*')} {self.tensor(s, inner)})"
            ),
            lambda: f"({self.tensor(s, inner)} + {self.integer(s, inner)})",
            lambda: f"({self.tensor(s, inner)} % {self.small() + 5})",
            lambda: f"maximum({self.tensor(s, inner)}, {self.integer(s, inner)})",
            lambda: (
                f"({self.condition(s, inner)} ? {self.tensor(s, inner)} : {self.tensor(s, inner)})"
            ),
        )

    def row(self, s: Scope, depth: int = 2) -> str:
        """An int64 of rank 1, which is never long."""
        name = self.random.choice(s.rows)
        if depth == 0 or self.random.random() < 0.2:
            return name
        inner = depth - 1
        options = [
            lambda: f"concat({{{self.row(s, inner)}, {self.tensor(s, inner)}}})[Slice(-9)]",
            lambda: f"{name}[{name} % {self.small() + 1} != {self.integer(s, 0)} % 2]",
            lambda: f"{self.row(s, inner)}[Slice({self.integer(s, 0)} % 4, {self.integer(s, 0)})]",
            lambda: f"{self.row(s, inner)}[Slice({{}}, {self.integer(s, inner)} % 5, -2)]",
            lambda: f"arange({self.integer(s, inner)} % 6)",
            lambda: f"unique({self.row(s, inner)} % 5)",
            lambda: f"nonzero({self.row(s, inner)} % 3)[0]",
            lambda: f"sum(expand_dims({self.row(s, inner)}, 1) * {self.row(s, inner)} % 7, 1)",
            lambda: f"({self.condition(s, inner)} ? {self.row(s, inner)} : {self.tensor(s, 0)})",
            lambda: "tensor<int64_t>(s.stack)[Slice(0, 7)]",
            lambda: f"(s.rows.empty() ? {name} : concat(s.rows)[Slice(0, 5)])",
            lambda: f"(s.rows.size() < 2 ? {name} : s.rows[1])",
        ]
        if self.can_fail:
            options.append(lambda: f"({self.row(s, inner)} + {self.row(s, inner)})")
        return self.pick(*options)

    def size(self, s: Scope, depth: int) -> str:
        """An int that follows from a row or a container."""
        return self.pick(
            lambda: f"static_cast<int>({self.row(s, depth)}.size(0))",
            lambda: f"(sum({self.row(s, depth)}) % 17).item<int>()",
            lambda: "static_cast<int>((s.stack.size() + s.queue.size()) % 50)",
            lambda: "(s.queue.empty() ? 0 : s.queue.front().n)",
            lambda: f"(s.stack.empty() ? 1 : s.stack[{self.index(s, 's.stack')}])",
        )

    def index(self, s: Scope, container: str) -> str:
        return f"static_cast<size_t>({self.integer(s, 0)} + 1000) % {container}.size()"

    def resizing(self, s: Scope) -> str:
        row = self.random.choice(s.rows)
        options = [
            lambda: f"{row} = {self.row(s)};",
            lambda: f"{row}.at({row} % 2 == 0) += {self.integer(s, 1)};",
            lambda: f"if (!s.stack.empty()) s.stack[{self.index(s, 's.stack')}] = {self.small()};",
            lambda: f"if (!s.queue.empty()) s.queue.back().t += {self.tensor(s, 1)};",
            lambda: f"if (!s.queue.empty()) {self.random.choice(s.records)} = s.queue.front();",
            lambda: f"if (!s.rows.empty()) s.rows.back() = {self.row(s, 1)};",
        ]
        if s.can_resize:
            end = self.random.choice(("back", "front"))
            options += [
                lambda: f"s.stack.push_back({self.integer(s)});",
                lambda: f"s.queue.push_{end}({self.value(s, 'Record')});",
                lambda: f"s.rows.push_back({self.row(s)});",
                lambda: f"if (!s.queue.empty()) s.queue.pop_{end}();",
                lambda: "if (!s.rows.empty()) s.rows.erase(s.rows.begin());",
                lambda: f"s.{self.random.choice(('stack', 'queue', 'rows'))}.clear();",
                lambda: f"s.stack.resize(std::abs({self.integer(s, 1)}) % 4, {self.small()});",
                lambda: (
                    f"{{ auto copy = s.stack; copy.push_back({self.integer(s, 1)}); "
                    f"if ({self.condition(s, 1)}) s.stack = copy; }}"
                ),
            ]
        return self.pick(*options)

    def walk(self, s: Scope) -> str:
        item = self.name("item")
        inside = replace(s, can_break=True, can_continue=True, can_resize=False)
        form = self.random.choice(("{}", "std::views::reverse({})"))
        return self.pick(
            lambda: (
                f"for (const int {item} : {form.format('s.stack')}) "
                + self.nested(replace(inside, counters=(*s.counters, item)))
            ),
            lambda: (
                f"for (const Record& {item} : {form.format('s.queue')}) "
                + self.nested(replace(inside, counters=(*s.counters, f"{item}.n")))
            ),
            lambda: f"for (Tensor& {item} : s.rows) {item} = {item}[Slice(1)] + {self.small()};",
        )

    def integer(self, s: Scope, depth: int = 2) -> str:
        """An int within a thousand of zero."""
        if depth == 0 or self.random.random() < 0.3:
            return self.random.choice((*s.ints, *s.counters, str(self.small())))
        inner = depth - 1
        if self.has_sizes and self.random.random() < 0.15:
            return self.size(s, inner)
        return self.pick(
            lambda: (
                f"(({self.integer(s, inner)} {self.random.choice('+-*^&')} "
                f"{self.integer(s, inner)}) % 97)"
            ),
            lambda: f"({self.integer(s, inner)} / {self.small()})",
            lambda: f"(sum({self.tensor(s, inner)}) % 13).item<int>()",
            lambda: f"static_cast<int>((s.u >> {self.small()}) % 50u)",
            lambda: "(s.narrow % 11 + static_cast<int>(s.mode))",
            lambda: f"static_cast<int>({self.double(s, inner)})",
            lambda: f"int{{std::min({self.integer(s, inner)}, {self.integer(s, inner)})}}",
            lambda: f"({self.condition(s, inner)} ? {self.integer(s, inner)} : {self.small()})",
            lambda: f"(s.best ? s.best->n : {self.small()})",
        )

    def double(self, s: Scope, depth: int = 2) -> str:
        """A double within a thousand of zero."""
        if depth == 0 or self.random.random() < 0.3:
            return self.random.choice((*s.doubles, "0.25"))
        inner = depth - 1
        return self.pick(
            lambda: f"({self.double(s, inner)} * 0.3 + {self.integer(s, inner)} / 7.0)",
            lambda: f"std::sqrt(std::fabs({self.double(s, inner)}))",
            lambda: f"std::fmod({self.double(s, inner)} * {self.double(s, inner)}, 9.5)",
            lambda: f"static_cast<double>(static_cast<float>({self.double(s, inner)}) / 3)",
        )

    def condition(self, s: Scope, depth: int = 2) -> str:
        inner = max(depth - 1, 0)
        if depth > 0 and self.random.random() < 0.25:
            return self.pick(
                lambda: f"({self.condition(s, inner)} && {self.condition(s, inner)})",
                lambda: f"({self.condition(s, inner)} || {self.condition(s, inner)})",
                lambda: f"!{self.condition(s, inner)}",
            )
        return self.pick(
            lambda: f"(sum({self.tensor(s, inner)}) % {self.small() + 1} == 0)",
            lambda: f"({self.tensor(s, inner)}[{self.small() % 2}] > {self.integer(s, 0)})",
            lambda: f"any({self.tensor(s, inner)} < {self.small()})",
            lambda: f"({self.integer(s, inner)} % {self.small() + 1} == 0)",
            lambda: f"({self.double(s, inner)} < {self.integer(s, 0)})",
            lambda: self.random.choice(("s.flag", "(s.mode == Mode::kHigh)", "s.best.has_value()")),
        )

    def value(self, s: Scope, kind: str) -> str:
        if kind == "Record":
            if self.random.random() < 0.3:
                return self.random.choice(s.records)
            return f"Record{{{self.tensor(s)}, {self.integer(s)}, {self.double(s)}}}"
        if kind == "std::optional<Record>":
            return "std::nullopt" if self.random.random() < 0.3 else self.value(s, "Record")
        if kind == "std::tuple<Tensor, int>":
            return f"{{{self.tensor(s)}, {self.integer(s)}}}"
        return {"Tensor": self.tensor, "int": self.integer, "void": lambda _: ""}[kind](s)

    def assignment(self, s: Scope) -> str:
        choose = self.random.choice
        tensor, integer = choose(s.tensors), choose(s.ints)
        return self.pick(
            lambda: f"{tensor} = {self.tensor(s)};",
            lambda: f"{tensor} {choose('+-')}= {self.tensor(s)};",
            lambda: f"{tensor}.at({self.small() % 2}) = {self.integer(s)};",
            lambda: f"{integer} = {self.integer(s)};",
            lambda: f"{integer} += {self.integer(s)}; {integer} %= 89;",
            lambda: f"{integer}++; {integer} %= 89;",
            lambda: f"{choose(s.doubles)} = {self.double(s)};",
            lambda: f"s.u = s.u * 2654435761u + static_cast<unsigned>({self.integer(s)});",
            lambda: f"s.narrow = static_cast<int16_t>(s.narrow * 301 + {self.integer(s)});",
            lambda: f"s.flag = static_cast<bool>({self.condition(s)});",
            lambda: f"s.mode = static_cast<Mode>(std::abs({self.integer(s)}) % 3);",
            lambda: f"std::swap({tensor}, {choose(s.tensors)});",
            lambda: f"std::swap({integer}, {choose(s.ints)});",
            lambda: f"std::swap({choose(s.records)}, {choose(s.records)});",
            lambda: f"{choose(s.records)} = {self.value(s, 'Record')};",
            lambda: f"s.best = {self.value(s, 'std::optional<Record>')};",
            lambda: f"if (s.best) {choose(s.records)} = *s.best;",
            lambda: f"s.list = std::vector<Tensor>{{{self.tensor(s)}, {self.tensor(s)}}};",
            lambda: (
                f"std::tie({tensor}, {integer}) = "
                f"std::make_tuple({self.tensor(s)}, {self.integer(s)});"
            ),
        )

    def call(self, s: Scope) -> str:
        helper = self.random.choice(self.helpers)
        choose = self.random.choice
        # The references may alias each other, and parts of the state.
        call = (
            f"{helper.name}({choose(s.tensors)}, {choose(s.tensors)}, {choose(s.ints)}, "
            f"{self.integer(s)}, {self.value(s, 'Record')}, s)"
        )
        target = {
            "Tensor": choose(s.tensors),
            "int": choose(s.ints),
            "Record": choose(s.records),
            "std::optional<Record>": "s.best",
        }.get(helper.result)
        if helper.result.startswith("std::tuple"):
            return f"{{ auto [first, second] = {call}; {choose(s.tensors)} += first + second; }}"
        if helper.result == "int" and self.random.random() < 0.4:
            return f"if ({self.condition(s)} && {call} > 2) {self.nested(s)}"
        if target is None or self.random.random() < 0.2:
            return f"{call};"
        # Through a local, since the call may replace the target's storage.
        return f"{{ auto result = {call}; {target} = result; }}"

    def jump(self, s: Scope) -> str:
        jumps = [f"return {self.value(s, s.result)};"]
        jumps += ["break;"] * 2 * s.can_break + ["continue;"] * 2 * s.can_continue
        if self.can_fail:
            jumps.append(f'throw Thrown("{self.name("e")}");')
        jump = self.random.choice(jumps)
        return f"if ({self.condition(s)}) {{ {self.assignment(s)} {jump} }}"

    def loop(self, s: Scope) -> str:
        i, trips = self.name("i"), self.random.randint(0, 7)
        inside = replace(s, can_break=True, can_continue=True)
        counted = replace(inside, counters=(*s.counters, i))
        return self.pick(
            lambda: f"for (int {i} = 0; {i} < {trips}; ++{i}) {self.nested(counted)}",
            lambda: (
                f"for (int {i} = {self.integer(s)} % 5; {i} > 0 && {self.condition(s)}; --{i}) "
                + self.nested(counted)
            ),
            lambda: (
                f"for (Tensor {i} = sum({self.tensor(s)}) % 5; {i} > 0; {i} -= 1) "
                + self.nested(inside)
            ),
            lambda: (
                f"{{ int {i} = 0; while (true) {{ if (++{i} > {trips}) break; "
                f"{self.block(counted)} }} {self.random.choice(s.ints)} = {i}; }}"
            ),
            lambda: (
                f"{{ int {i} = 0; do {self.nested(counted)} "
                f"while ({i}++ < {trips} && {self.condition(s)}); }}"
            ),
            lambda: (
                f"for (const int {i} : {self.random.choice(('s.cells', '{3, 1}'))}) "
                + self.nested(counted)
            ),
        )

    def switch(self, s: Scope) -> str:
        inside = replace(s, can_break=True)
        labels = self.random.sample(["case 0", "case 1", "case 2: case -1", "default"], 3)
        sections = [
            f"{label}: {self.nested(inside)} {self.random.choice(('break;', 'break;', ''))}"
            for label in labels
        ]
        return f"switch ({self.integer(s)} % 4) {{ {' '.join(sections)} }}"

    def effect(self, s: Scope) -> str:
        return self.pick(
            lambda: f"s.log.push_back({self.integer(s)});",
            lambda: f"{{ Guard guard{{s, {self.small()}}}; {self.block(s)} }}",
            lambda: f"try {self.nested(s)} catch (const std::runtime_error&) {self.nested(s)}",
            lambda: f"s.cells[std::abs({self.integer(s)}) % 3] = {self.small()};",
            lambda: (
                f"{self.random.choice(s.ints)} = static_cast<int>("
                f"({self.tensor(s)} % 9).to_vector<int64_t>()[0]);"
            ),
        )

    def statement(self, s: Scope) -> str:
        options = [self.assignment] * 4 + [self.jump] * 2
        if s.depth < 3:
            options += [self.loop, self.loop, self.switch]
            options.append(lambda s: f"if ({self.condition(s)}) {self.nested(s)}")
            options.append(
                lambda s: f"if ({self.condition(s)}) {self.nested(s)} else {self.nested(s)}"
            )
            options += [self.call] * 2 * bool(self.helpers and s.can_resize)
            options += [self.effect] * 2 * self.has_effects + [self.walk] * self.has_sizes
        options += [self.resizing] * 5 * self.has_sizes
        if self.can_fail and self.random.random() < 0.04:
            return f"{self.random.choice(s.tensors)} += s.t[{self.integer(s)} % 3];"
        return self.random.choice(options)(s)

    def block(self, s: Scope, length: int = 0) -> str:
        s = replace(s, depth=s.depth + 1)
        lines = []
        for _ in range(length or self.random.randint(1, 3)):
            name, kind = self.name("v"), self.random.randrange(14)
            if kind == 0:
                lines.append(f"Tensor {name} = {self.tensor(s)};")
                s = replace(s, tensors=(*s.tensors, name))
            elif kind == 1:
                lines.append(f"int {name} = {self.integer(s)};")
                s = replace(s, ints=(*s.ints, name, name))
            elif kind == 2:
                lines.append(f"Record {name} = {self.value(s, 'Record')};")
                s = replace(s, records=(*s.records, name), doubles=(*s.doubles, f"{name}.d"))
            elif kind == 3:
                lines.append(f"std::vector<int> {name}(2, 1);")
                s = replace(s, ints=(*s.ints, f"{name}[1]"))
            elif kind == 4 and self.has_sizes:
                lines.append(f"Tensor {name} = {self.row(s)};")
                s = replace(s, rows=(*s.rows, name))
            lines.append(self.statement(s))
        return "\n".join(lines)

    def nested(self, s: Scope) -> str:
        return f"{{\n{self.block(s)}\n}}"

    def body(self, s: Scope, length: int) -> str:
        return f"{{\n{self.block(s, length)}\nreturn {self.value(s, s.result)};\n}}"

    def program(self) -> str:
        """A namespace with a function `program`."""
        shared = Scope(
            tensors=("s.t", "s.record.t"),
            ints=("s.n", "global", "s.cells[1]", "s.heap[2]", "s.record.n"),
            doubles=("s.d", "s.record.d"),
            records=("s.record",),
            result="Record",
        )
        results = [
            "void",
            "int",
            "Tensor",
            "Record",
            "std::optional<Record>",
            "std::tuple<Tensor, int>",
        ]
        text = []
        for _ in range(self.random.randint(0, 2)):
            helper = Helper(self.name("helper"), self.random.choice(results))
            s = replace(
                shared,
                tensors=(*shared.tensors, "a", "a", "b", "r.t"),
                ints=(*shared.ints, "m", "k", "r.n"),
                records=("s.record", "r"),
                result=helper.result,
                depth=1,
            )
            parameters = "(Tensor& a, Tensor& b, int& m, int k, Record r, State& s)"
            body = self.body(s, 2)
            closure = f"[]{parameters} -> {helper.result} {body};"
            forms = (
                f"static {helper.result} {helper.name}{parameters} {body}",
                f"const auto {helper.name} = {closure}",
                f"const std::function<{helper.result}{parameters}> {helper.name} = {closure}",
            )
            text.append(self.random.choice(forms))
            self.helpers.append(helper)
        s = replace(shared, tensors=(*shared.tensors, "x", "x", "y"))
        text.append(f"Record program(Tensor x, Tensor& y, State& s) {self.body(s, 4)}")
        return f"namespace p{self.seed} {{\n" + "\n".join(text) + "\n}\n"
