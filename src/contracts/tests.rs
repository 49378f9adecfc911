use super::*;
use crate::change::sample;
use crate::digest::Reading;

fn explained(files: &[(&str, &str, &str)]) -> Vec<String> {
    let reading = Reading::of(sample::change(files), &[], "", &mut Reader::default());
    explain(&reading.change, &reading.facts, usize::MAX).sentences
}

/// The sentences without their spans, for a source in which `«old|new»` marks what changes.
fn said(path: &str, marked: &str) -> Vec<String> {
    let [old, new] = ["$1", "$2"].map(|side| text::pattern!(r"«([^»|]*)\|([^»]*)»").replace_all(marked, side));
    explained(&[(path, &old, &new)]).iter().map(|sentence| sentence.rsplit_once(" (").unwrap().0.to_owned()).collect()
}

fn conditions(path: &str, source: &str, statement: &str) -> [String; 2] {
    let triples = htl::triples(path, source, |_| true).unwrap();
    let triple = triples.into_iter().find(|triple| triple.statement.content == statement);
    triple.map_or_else(Default::default, |triple| [triple.precondition, triple.postcondition])
}

#[test]
fn a_new_guard_reads_alike_in_each_language() {
    for (path, source, failure) in [
        ("a.py", "def wait(n):\n«|    if n < 0:\n        raise ValueError(n)\n»    go(n)\n", "ValueError is raised"),
        ("a.py", "def wait(n):\n«|    assert 0 <= n\n»    go(n)\n", "AssertionError is raised"),
        ("a.rs", "fn wait(n: i32) {\n«|    assert!(n >= 0, \"no\");\n»    go(n);\n}\n", "it panics"),
        (
            "a.rs",
            "fn wait(n: i32) -> R {\n«|    if n < 0 {\n        return Err(E);\n    }\n»    go(n)\n}\n",
            "an error is returned",
        ),
        (
            "a.go",
            "package a\nfunc wait(n int) error {\n«|\tif n < 0 {\n\t\treturn errors.New(\"no\")\n\t}\n»\treturn go2(n)\n}\n",
            "an error is returned",
        ),
        ("a.go", "package a\nfunc wait(n int) {\n«|\tif 0 > n {\n\t\tpanic(n)\n\t}\n»\tgo2(n)\n}\n", "it panics"),
        (
            "a.ts",
            "const wait = (n: number) => {\n«|  if (n < 0) throw new RangeError('no')\n»  go(n)\n}\n",
            "RangeError is thrown",
        ),
        (
            "a.js",
            "function wait(n) {\n«|  if (!(n >= 0)) {\n    throw new Error()\n  }\n»  go(n)\n}\n",
            "Error is thrown",
        ),
        (
            "A.java",
            "void wait(int n) {\n«|  checkArgument(n >= 0);\n»  go(n);\n}\n",
            "IllegalArgumentException is thrown",
        ),
    ] {
        assert_eq!(said(path, source), [format!("wait: 'n' must now be at least 0, or {failure}")], "{source}");
    }
}

#[test]
fn each_kind_of_difference_has_its_sentence() {
    for (path, source, expected) in [
        ("a.py", "def f(a, t=«5|30»):\n    go()\n", "f: 't' now defaults to 30 instead of 5"),
        ("a.py", "def f(a«|, *, t: int = 3»):\n    go()\n", "f: now takes 't' of type 'int', which defaults to 3"),
        ("a.py", "def f(a«=1|»):\n    go()\n", "f: 'a' is no longer optional"),
        ("a.py", "def f(«a, b|b, a»):\n    go()\n", "f: 'b' now comes before 'a'"),
        ("a.py", "def f(a, «|*, »b):\n    go()\n", "f: 'b' is now keyword-only"),
        ("a.ts", "function f(a: «B|'x' | 'y'») {}\n", "f: 'a' is now declared as '\"x\" | \"y\"' instead of 'B'"),
        ("a.rs", "fn f(&«|mut »self) {}\n", "f: now takes '&mut self' instead of '&self'"),
        (
            "a.py",
            "def f(a):\n    if a < 0«| or a > 9»:\n        raise KeyError\n    go(a)\n",
            "f: 'a' must now be at most 9, or KeyError is raised",
        ),
        ("a.py", "«|async »def f(a):\n    go()\n", "f: is now async"),
        ("a.ts", "function f(a«|?»: string) {\n  go()\n}\n", "f: 'a' is now optional"),
        ("a.rs", "impl T {\n    fn f(&self, a: «u8|u32») {}\n}\n", "T.f: 'a' is now declared as 'u32' instead of 'u8'"),
        ("a.go", "package a\nfunc (t *T) f(a«, b|» int) {}\n", "T.f: no longer takes 'b'"),
        ("a.go", "package a\nfunc f() «int|(n int, err error)» {}\n", "f: now returns '(int, error)' instead of 'int'"),
        (
            "A.java",
            "class A {\n  void f() «|throws IOException »{}\n}\n",
            "A.f: now declares that it throws IOException",
        ),
        (
            "a.py",
            "def f(a):\n«|    if len(a) == 0:\n        return None\n»    go(a)\n",
            "f: now returns None early when 'a' is empty",
        ),
        (
            "a.py",
            "def f(a):\n«    if a is None:\n        raise E\n|»    go(a)\n",
            "f: no longer checks that 'a' is not None",
        ),
        (
            "a.py",
            "def f(a):\n    if a > «9|99»:\n        raise KeyError\n    go(a)\n",
            "f: 'a' must now be at most 99, or KeyError is raised; it was at most 9",
        ),
        (
            "a.py",
            "def f(a):\n    if a is None:\n        raise «Key|Type»Error\n    go(a)\n",
            "f: when 'a' is None, TypeError is now raised; before, KeyError was raised",
        ),
        (
            "a.py",
            "def f(a, b):\n    if b is None:\n        return\n«|    if not 0 <= a < 9:\n        raise KeyError\n»    go(a)\n",
            "f: when 'b' is not None, 'a' must now be at least 0 and less than 9, or KeyError is raised",
        ),
        (
            "a.go",
            "package a\nfunc f(a, b bool) {\n«|\tif a && !b {\n\t\tpanic(1)\n\t}\n»\tgo2()\n}\n",
            "f: it now panics when 'a' is true and 'b' is false",
        ),
        (
            "a.py",
            "x = 1\n«|def f(a):\n    assert a in KINDS\n»",
            "f: 'a' must be in 'KINDS', or AssertionError is raised",
        ),
        (
            "a.py",
            "def f(a):\n    \"\"\"Go.\n\n    :param a: The size.«| Must be even.»\n    \"\"\"\n",
            "f: its documentation now says that 'a' must be even",
        ),
        (
            "a.rs",
            "/// Go.«| `a` must not be zero.»\nfn f(a: u8) {}\n",
            "f: its documentation now says that 'a' must not be zero",
        ),
    ] {
        assert_eq!(said(path, source), [expected], "{source}");
    }
}

#[test]
fn nothing_is_said_where_it_might_be_false() {
    let guard = "«|    if a < 0:\n        raise KeyError\n»    go(a)\n";
    for before in [
        "    a = abs(a)\n",
        "    for b in c:\n        if b:\n            return\n",
        "    if (a := next(c)):\n        pass\n",
    ] {
        assert_eq!(said("a.py", &format!("def f(a):\n{before}{guard}")), [""; 0], "{before}");
    }
    for (path, source) in [
        ("a.py", "def f(a):\n    a.pop()\n«|    if not a:\n        raise KeyError\n»    go(a)\n"),
        ("a.py", "def f(a):\n    try:\n«|        assert a\n»        go(a)\n    except Exception:\n        pass\n"),
        ("a.js", "function f(a) {\n«|  console.assert(a > 0)\n»  go(a)\n}\n"),
        ("a.js", "function f(a) { if (a «===|==» null) throw new Error() }\n"),
        ("a.py", "def f(a):\n«|    assert (a > 0, 'always true')\n»    go(a)\n"),
        ("a.py", "def f(a):\n    b = a\n    b.pop()\n«|    assert len(a) > 1\n»    go(a)\n"),
        ("a.py", "def f(a=«1000|1_000», *, «b, c|c, b»):\n    go(a)\n"),
        ("a.rs", "fn f(a: u8) {\n«|    #[cfg(test)]\n    assert!(a > 0);\n»    go(a);\n}\n"),
        ("a.py", "def f(«cls|mcs», a):\n    go(a)\n"),
        ("a.py", "def f(a):\n«|    if a:\n        raise KeyError\n»    raise TypeError\n"),
        ("a.py", "def f(«a|b»):\n    assert «a|b» > 0\n"),
        ("a.py", "def f(a):\n    «assert a > 0|vet(a)»\n    go(a)\n"),
        ("a.py", "def f(a):\n    if «len(a) == 0|not a»:\n        raise KeyError\n    go(a)\n"),
        ("a.py", "def f(a: «t.Optional[str]|str | None») -> «List|list»[int]:\n    go(a)\n"),
        ("a.py", "def f(«a, |»**rest):\n    go(rest)\n"),
        ("a.py", "def f(a«|, password='hunter2'»):\n    go(a)\n"),
        ("a.py", "def f(token):\n«|    assert 'hunter2' == token\n»    go()\n"),
        ("a.py", "def f(a«|, b»):\n    go(a ?\n"),
        ("a.py", "def test_f(a«|, b»):\n    go(a)\n"),
        ("A.java", "class A {\n  void f(int a) {}\n«|  void f(int a, int b) {}\n»}\n"),
        ("a.js", "function f(a) {\n  each(() => {\n«|    if (!a) throw new Error()\n»  })\n}\n"),
    ] {
        assert_eq!(said(path, source), [""; 0], "{source}");
    }
}

#[test]
fn sentences_point_to_the_side_that_shows_them() {
    let (bare, guarded) = ("def f(a):\n    go(a)\n", "def f(a):\n    if a:\n        raise KeyError\n    go(a)\n");
    assert!(explained(&[("lib/a.py", bare, guarded)])[0].ends_with(" (lib/a.py:2-3)"));
    assert!(explained(&[("lib/a.py", guarded, bare)])[0].ends_with(" (old lib/a.py:2-3)"));
}

#[test]
fn conditions_are_inherited_and_passed_on_until_a_name_is_rebound() {
    let source = "def f(a, xs):\n    assert a > 0\n    for x in xs:\n        if x is None:\n            continue\n        go(x)\n    a = 0\n    return a == 1\n";
    let of = |statement| conditions("a.py", source, statement);
    assert_eq!(of("assert a > 0"), ["", "'a' is greater than 0"]);
    assert_eq!(of("go(x)")[0], "'a' is greater than 0; 'x' is drawn from 'xs'; 'x' is not None");
    assert_eq!(of("a = 0"), ["'a' is greater than 0", "'a' is 0"]);
    assert_eq!(of("return a == 1"), ["'a' is 0", "it returns whether 'a' is 1"]);
    assert_eq!(of(source.trim_end())[0], "'a' must be greater than 0");
}

#[test]
fn what_other_code_can_change_is_forgotten() {
    for (path, source) in [
        ("A.java", "void f() { a = 0; bump(); go(); }"),
        ("a.go", "package a\nfunc f(a int) {\n\tp := &a\n\ta = 2\n\t*p = 5\n\tgo2()\n}\n"),
        ("a.go", "package a\nfunc f(a int) {\n\tif a := g(); a < 0 {\n\t\treturn\n\t}\n\tgo2()\n}\n"),
        ("a.js", "function f(a) { const g = () => { a = 2 }; a = 3; g(); go(); }"),
        ("a.py", "def f():\n    if ready():\n        return\n    go()\n"),
    ] {
        for triple in htl::triples(path, source, |_| true).unwrap() {
            assert!(!triple.statement.content.starts_with("go") || triple.precondition.is_empty(), "{triple:?}");
        }
    }
}

/// A statement of the generated programs, which the test both prints as Python and runs.
enum Toy {
    Set(usize, i32),
    Increase(usize),
    Assert(usize, i32),
    Return,
    If(usize, i32, [Vec<Toy>; 2]),
    Twice(Vec<Toy>),
}

fn generate(random: &mut fastrand::Rng, depth: usize) -> Vec<Toy> {
    let statement = |random: &mut fastrand::Rng| {
        let (name, number) = (random.usize(..2), random.i32(0..4));
        match random.usize(..if depth < 3 { 8 } else { 4 }) {
            0 => Toy::Set(name, number),
            1 => Toy::Increase(name),
            2 => Toy::Assert(name, number),
            3 if depth > 0 => Toy::Return,
            3 | 4 => Toy::Twice(generate(random, depth + 1)),
            _ => Toy::If(name, number, [generate(random, depth + 1), generate(random, depth + 1)]),
        }
    };
    (0..random.usize(1..4)).map(|_| statement(random)).collect()
}

/// Prints the program, and runs it on each of `states`: they are noted by each statement's offset.
fn trace(
    body: &[Toy],
    depth: usize,
    mut states: Vec<[i32; 2]>,
    out: &mut (String, Vec<(usize, [i32; 2])>),
) -> Vec<[i32; 2]> {
    let margin = "    ".repeat(depth);
    for statement in body {
        out.0 += &margin;
        out.1.extend(states.iter().map(|&state| (out.0.len(), state)));
        let name = |at: &usize| ["a", "b"][*at];
        match statement {
            Toy::Set(at, number) => {
                out.0 += &format!("{} = {number}\n", name(at));
                states.iter_mut().for_each(|state| state[*at] = *number);
            }
            Toy::Increase(at) => {
                out.0 += &format!("{} += 1\n", name(at));
                states.iter_mut().for_each(|state| state[*at] += 1);
            }
            Toy::Assert(at, number) => {
                out.0 += &format!("assert {} >= {number}\n", name(at));
                states.retain(|state| state[*at] >= *number);
            }
            Toy::Return => {
                out.0 += "return\n";
                states.clear();
            }
            Toy::If(at, number, [then, otherwise]) => {
                out.0 += &format!("if {} < {number}:\n", name(at));
                let (less, rest) = states.iter().partition(|state| state[*at] < *number);
                states = trace(then, depth + 1, less, out);
                out.0 += &format!("{margin}else:\n");
                states.extend(trace(otherwise, depth + 1, rest, out));
            }
            Toy::Twice(body) => {
                out.0 += "for _ in range(2):\n";
                let start = out.0.len();
                states = trace(body, depth + 1, states, out);
                out.0.truncate(start);
                states = trace(body, depth + 1, states, out);
            }
        }
    }
    states
}

#[test]
fn every_precondition_holds_whenever_a_generated_program_reaches_it() {
    let (mut random, mut checked) = (fastrand::Rng::with_seed(8), 0);
    for _ in 0..300 {
        let mut out = ("def f(a, b):\n".to_owned(), Vec::new());
        trace(&generate(&mut random, 0), 1, (0..25).map(|both| [both / 5, both % 5]).collect(), &mut out);
        for triple in htl::triples("a.py", &out.0, |_| true).unwrap() {
            let claims = text::pattern!(r"'([ab])' is (less than |at least |)(\d)").captures_iter(&triple.precondition);
            for (_, [name, relation, number]) in claims.map(|claim| claim.extract()) {
                for (_, state) in out.1.iter().filter(|seen| seen.0 == triple.statement.start) {
                    let order = state[usize::from(name == "b")].cmp(&number.parse().unwrap());
                    let holds = [("less than ", order.is_lt()), ("at least ", order.is_ge()), ("", order.is_eq())];
                    assert!(holds.contains(&(relation, true)), "{triple:?} with {state:?} in\n{}", out.0);
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 5000, "{checked}");
}
