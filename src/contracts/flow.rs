//! Carrying conditions through a body, as Hoare's rules compose them.
//!
//! A statement starts from what holds after the one before it, and the first in a block from what
//! holds around it. A condition is forgotten when a name in it is rebound or may have changed.

use super::code::Span;
use super::condition::Condition;
use super::effects::Effects;
use super::exits::Exit;
use super::statements::{Kind, Statement};

/// The oldest are forgotten first.
const MAX_KNOWN: usize = 6;

/// What holds before a statement, and after it. An empty condition means "true".
pub struct Step {
    pub span: Span,
    pub before: String,
    pub after: String,
}

/// An early way out, in terms of what the function was called with.
#[derive(Clone, Debug)]
pub struct Guard {
    pub trigger: Condition,
    /// What else must hold for the test to be reached.
    pub path: Vec<Condition>,
    pub exit: Exit,
    pub span: Span,
    pub exit_span: Span,
}

#[derive(Default)]
pub struct Flow {
    pub steps: Vec<Step>,
    pub guards: Vec<Guard>,
    parameters: Vec<String>,
    /// Of all that may have run before the statement at hand.
    since_entry: Effects,
}

#[derive(Clone)]
struct State {
    known: Vec<Condition>,
    /// What a caller must arrange to get here, failures aside. None if that cannot be said.
    path: Option<Vec<Condition>>,
}

impl State {
    fn learn(&mut self, condition: Condition) {
        let pieces = match condition.is_choice {
            true => vec![condition],
            false => condition.atoms.into_iter().map(Condition::from).collect(),
        };
        self.known.retain(|known| !pieces.contains(known));
        self.known.extend(pieces);
        self.known.drain(..self.known.len().saturating_sub(MAX_KNOWN));
    }

    fn require(&mut self, condition: Option<Condition>) {
        let longer = self.path.take().zip(condition).map(|(path, condition)| [path, vec![condition]].concat());
        self.path = longer.filter(|path| path.len() <= super::condition::MAX_ATOMS);
    }

    fn stated(&self) -> String {
        self.known.iter().map(Condition::stated).collect::<Vec<_>>().join("; ")
    }
}

/// All that the statements may do on the way to whatever follows them.
fn effects_of(statements: &[Statement], sum: &mut Effects) {
    for statement in statements {
        sum.add(&statement.effects);
        if let Kind::Branch { arms, .. } = &statement.kind {
            arms.iter().filter(|arm| !leaves(arm)).for_each(|arm| effects_of(arm, sum));
        }
    }
}

fn leaves(statements: &[Statement]) -> bool {
    statements.last().is_some_and(|last| match &last.kind {
        Kind::Branch { arms, .. } => arms.iter().all(|arm| leaves(arm)),
        kind => matches!(kind, Kind::Exit(_)),
    })
}

fn fails(statement: &Statement) -> bool {
    match &statement.kind {
        Kind::Branch { arms, .. } => arms.iter().all(|arm| arm.last().is_some_and(fails)),
        kind => matches!(kind, Kind::Exit(Exit::Failure(_))),
    }
}

fn may_return(statements: &[Statement]) -> bool {
    statements.iter().any(|statement| match &statement.kind {
        Kind::Branch { arms, .. } => arms.iter().any(|arm| may_return(arm)),
        Kind::Other { may_return, .. } => *may_return,
        kind => matches!(kind, Kind::Exit(Exit::Return { .. } | Exit::Jump)),
    })
}

impl Flow {
    pub fn through(body: &[Statement], parameters: Vec<String>) -> Self {
        let mut flow = Self { parameters, ..Self::default() };
        flow.run(body, &mut State { known: Vec::new(), path: Some(Vec::new()) }, true);
        flow
    }

    fn survives(&self, condition: &Condition, effects: &Effects) -> bool {
        let Effects { declared, escaped, .. } = &self.since_entry;
        let is_own = |name: &str| {
            (self.parameters.iter().any(|own| own == name) || declared.contains(name)) && !escaped.contains(name)
        };
        condition.atoms.iter().all(|atom| effects.spare(atom, is_own))
    }

    fn suffer(&self, state: &mut State, effects: &Effects) {
        state.known.retain(|known| self.survives(known, effects));
    }

    /// The condition, if it means now what it meant when the function was called.
    fn as_on_entry(&self, condition: Option<&Condition>) -> Option<Condition> {
        condition.filter(|condition| self.survives(condition, &self.since_entry)).cloned()
    }

    /// `ends_function` if nothing follows these statements.
    fn run(&mut self, statements: &[Statement], state: &mut State, ends_function: bool) {
        for (at, statement) in statements.iter().enumerate() {
            let (step, guards) = (self.steps.len(), self.guards.len());
            self.steps.push(Step { span: statement.span.clone(), before: state.stated(), after: String::new() });
            self.advance(statement, state, ends_function && at + 1 == statements.len());
            // A test that only chooses between two errors demands nothing.
            if fails(statement) || statements.get(at + 1).is_some_and(fails) {
                self.guards.truncate(guards);
            }
            self.steps[step].after = match &statement.kind {
                Kind::Exit(Exit::Failure(failure)) => failure.clone(),
                Kind::Exit(Exit::Return { value: Some(value), .. }) => format!("it returns {value}"),
                _ if leaves(std::slice::from_ref(statement)) => String::new(),
                _ => state.stated(),
            };
        }
    }

    fn advance(&mut self, statement: &Statement, state: &mut State, is_last: bool) {
        let Statement { span, effects, kind } = statement;
        let tested = match kind {
            Kind::Branch { condition, .. } => condition.as_ref(),
            Kind::Assertion(assertion) => assertion.condition.as_ref(),
            _ => None,
        };
        let on_entry = self.as_on_entry(tested);
        self.since_entry.add(effects);
        self.suffer(state, effects);
        let lasting = tested.filter(|condition| !effects.reaches_out && self.survives(condition, effects)).cloned();
        match kind {
            Kind::Branch { arms, .. } => self.branch(span, arms, [on_entry, lasting], state, is_last),
            Kind::Assertion(assertion) => {
                let exit = Exit::Failure(assertion.failure.clone());
                self.note_guard(on_entry.map(Condition::negated), state, exit, [span, span]);
                lasting.into_iter().for_each(|condition| state.learn(condition));
            }
            Kind::Exit(_) => {}
            Kind::Other { binding, inside, blocks, may_return } => {
                for block in blocks {
                    let mut within = State { path: None, ..state.clone() };
                    inside.iter().for_each(|condition| within.learn(condition.clone()));
                    self.run(block, &mut within, false);
                }
                binding.iter().for_each(|atom| state.learn(atom.clone().into()));
                state.path.take_if(|_| *may_return);
            }
        }
    }

    fn branch(
        &mut self,
        span: &Span,
        arms: &[Vec<Statement>; 2],
        [on_entry, lasting]: [Option<Condition>; 2],
        state: &mut State,
        is_last: bool,
    ) {
        let for_arm = |condition: &Option<Condition>, arm: usize| {
            condition.clone().map(|condition| if arm == 0 { condition } else { condition.negated() })
        };
        for (at, arm) in arms.iter().enumerate() {
            if let Some((Statement { kind: Kind::Exit(exit), span: exit_span, .. }, before)) = arm.split_last()
                && !may_return(before)
                && before.iter().all(|statement| matches!(statement.kind, Kind::Other { .. }))
                && (matches!(exit, Exit::Failure(_)) || !is_last)
            {
                self.note_guard(for_arm(&on_entry, at), state, exit.clone(), [span, exit_span]);
            }
            let mut within = state.clone();
            for_arm(&lasting, at).into_iter().for_each(|condition| within.learn(condition));
            within.require(for_arm(&on_entry, at));
            // What an arm does on its way out cannot touch the code after it.
            let saved = (leaves(arm) && self.since_entry.is_small()).then(|| self.since_entry.clone());
            self.run(arm, &mut within, is_last);
            saved.into_iter().for_each(|saved| self.since_entry = saved);
        }
        let gone = arms.iter().position(|arm| leaves(arm));
        gone.and_then(|gone| for_arm(&lasting, 1 - gone)).into_iter().for_each(|condition| state.learn(condition));
        for (at, arm) in arms.iter().enumerate() {
            if may_return(arm) {
                state.require(for_arm(&on_entry, 1 - at).filter(|_| leaves(arm)));
            }
            if !leaves(arm) {
                let mut effects = Effects::default();
                effects_of(arm, &mut effects);
                self.suffer(state, &effects);
            }
        }
    }

    fn note_guard(&mut self, trigger: Option<Condition>, state: &State, exit: Exit, [span, exit_span]: [&Span; 2]) {
        if let Some((trigger, path)) = trigger.zip(state.path.clone()) {
            self.guards.push(Guard { trigger, path, exit, span: span.clone(), exit_span: exit_span.clone() });
        }
    }
}
