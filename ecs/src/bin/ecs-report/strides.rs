//! How far each address and counter of a loop advances in one iteration.
//!
//! One iteration is run symbolically. A place that ends as its starting value plus a constant is an
//! induction variable, and the stride of any sum follows from the strides of its terms.

use std::collections::{BTreeMap, BTreeSet};

use crate::flow::FlowGraph;
use crate::instruction::{Flow, Place, Sum, Value};
use crate::loops::Loop;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symbol {
    /// What the place holds at the loop's head.
    Start(Place),
    /// The result of an instruction that isn't a sum.
    Result(usize),
    /// What the place holds where paths with different values meet.
    Merged(usize, Place),
}

/// The places that no longer hold their starting values.
type State = BTreeMap<Place, Sum<Symbol>>;

/// An address that advances by the same number of bytes in each iteration.
pub struct Strided {
    pub address: Sum<Symbol>,
    pub stride: u32,
}

#[derive(Default)]
pub struct Strides {
    /// The strided access of each instruction. Accesses to the stack and accesses in inner loops
    /// are left out.
    pub accesses: BTreeMap<usize, Strided>,
    /// The address of each access that advances irregularly, with the same exceptions.
    pub irregular: BTreeMap<usize, Sum<Symbol>>,
    /// The instructions that access an array on the stack.
    pub on_stack: BTreeSet<usize>,
    /// The stride of each value that the loop computes.
    pub steps: Vec<u32>,
}

pub fn of(graph: &FlowGraph<'_>, of: &Loop) -> Strides {
    let run = Iteration::run(graph, of);
    let known = run.symbol_strides(graph, of);
    let magnitude =
        |sum| u32::try_from(stride(sum, &known)?.unsigned_abs()).ok().filter(|&it| it != 0);
    let mut strides = Strides::default();
    for at in &of.own {
        strides.steps.extend(run.values.get(at).and_then(magnitude));
        let Some(address) = run.addresses.get(at) else { continue };
        let is_stack = |symbol: &Symbol| matches!(*symbol, Symbol::Start(place) if graph.points_into_stack(of.body[0], place));
        if address.terms.keys().any(is_stack) {
            strides.on_stack.insert(*at);
        } else if let Some(stride) = magnitude(address) {
            strides.accesses.insert(*at, Strided { address: address.clone(), stride });
        } else if stride(address, &known).is_none() {
            strides.irregular.insert(*at, address.clone());
        }
    }
    strides
}

fn stride(sum: &Sum<Symbol>, known: &BTreeMap<Symbol, Option<i64>>) -> Option<i64> {
    sum.terms.iter().try_fold(0_i64, |total, (symbol, multiple)| {
        let unwritten = matches!(symbol, Symbol::Start(_)).then_some(0);
        let stride = known.get(symbol).copied().unwrap_or(unwritten)?;
        Some(total.wrapping_add(stride.wrapping_mul(*multiple)))
    })
}

#[derive(Default)]
struct Iteration {
    /// For each instruction: the address that it accesses, the sum that it writes, and its inputs
    /// if it writes no sum.
    addresses: BTreeMap<usize, Sum<Symbol>>,
    values: BTreeMap<usize, Sum<Symbol>>,
    inputs: BTreeMap<usize, Vec<Sum<Symbol>>>,
    /// The places that the loop writes.
    written: BTreeSet<Place>,
    /// The state on the back edges.
    end: State,
}

impl Iteration {
    fn run(graph: &FlowGraph<'_>, of: &Loop) -> Self {
        let (mut run, head) = (Self::default(), of.body[0]);
        run.written.extend(of.body.iter().flat_map(|&at| &graph.instructions[at].writes));
        let mut waiting = BTreeMap::from([(head, State::new())]);
        for &at in &of.body {
            let Some(mut state) = waiting.remove(&at) else { continue };
            // The places that an inner loop writes have unknown values.
            for inner in of.inner.iter().filter(|inner| inner.body[0] == at) {
                let written = inner.body.iter().flat_map(|&it| &graph.instructions[it].writes);
                state.extend(written.map(|&place| (place, Sum::of(Symbol::Merged(at, place)))));
            }
            run.step(graph, at, &mut state);
            for &next in &graph.successors[at] {
                waiting
                    .entry(next)
                    .and_modify(|it| merge(it, &state, next))
                    .or_insert_with(|| state.clone());
            }
        }
        run.end = waiting.remove(&head).unwrap_or_default();
        run
    }

    fn step(&mut self, graph: &FlowGraph<'_>, at: usize, state: &mut State) {
        let instruction = &graph.instructions[at];
        let evaluate = |sum: &Sum<Place>| {
            let add = |total: Sum<_>, (place, multiple): (_, &i64)| {
                total.plus(&held(state, place), *multiple)
            };
            sum.terms.iter().fold(Sum::constant(sum.constant), add)
        };
        let address = instruction.access.as_ref().map(|access| evaluate(&access.address));
        let sum = match &instruction.value {
            Some(Value::Sum(sum)) => Some(evaluate(sum)),
            &Some(Value::Product { factors: [one, other], ref plus }) => {
                let scaled = |place, by| {
                    Some(evaluate(plus).plus(&held(state, &place), graph.constant(at, by)?))
                };
                // A counter also starts as a constant, so the factor is one that the loop never writes.
                let is_fixed = |place: &Place| !self.written.contains(place);
                let orders = [(one, other), (other, one)].into_iter();
                orders.filter(|(_, by)| is_fixed(by)).find_map(|(place, by)| scaled(place, by))
            }
            _ => None,
        };
        let value = match sum {
            Some(sum) => sum,
            None => {
                if instruction.vector.is_none() && !matches!(instruction.flow, Flow::Call(_)) {
                    let inputs = instruction.reads.iter().map(|place| held(state, place));
                    self.inputs.insert(at, inputs.chain(address.clone()).collect());
                }
                Sum::of(Symbol::Result(at))
            }
        };
        self.addresses.extend(address.map(|address| (at, address)));
        state.extend(instruction.writes.iter().map(|&place| (place, value.clone())));
        self.values.insert(at, value);
    }

    /// The value of a sum whose terms were all set to constants before the loop.
    fn constant(&self, graph: &FlowGraph<'_>, of: &Loop, sum: &Sum<Symbol>) -> Option<i64> {
        sum.terms.iter().try_fold(sum.constant, |total, (symbol, multiple)| match symbol {
            Symbol::Start(place) if !self.written.contains(place) => {
                let value = graph.constant(of.body[0], *place)?;
                Some(total.wrapping_add(value.wrapping_mul(*multiple)))
            }
            _ => None,
        })
    }

    /// The stride of each symbol, or `None` for a symbol that advances irregularly.
    fn symbol_strides(&self, graph: &FlowGraph<'_>, of: &Loop) -> BTreeMap<Symbol, Option<i64>> {
        let mut known: BTreeMap<_, _> =
            self.end.keys().map(|&it| (Symbol::Start(it), None)).collect();
        // The second round finds a place that trails an induction variable.
        for _ in 0..2 {
            for (&place, end) in &self.end {
                let change = end.clone().plus(&Sum::of(Symbol::Start(place)), -1);
                // A place that is set afresh, and not to a constant, trails its source.
                let found = (self.constant(graph, of, &change))
                    .or_else(|| stride(end, &known).filter(|&stride| stride != 0));
                known.insert(Symbol::Start(place), found);
            }
        }
        for at in &of.body {
            let Some(inputs) = self.inputs.get(at) else { continue };
            let mut strides = inputs.iter().map(|input| stride(input, &known));
            let found = match graph.instructions[*at].value {
                Some(Value::Quotient { shift, scale }) => {
                    strides.next().flatten().map(|it| (it >> shift).wrapping_mul(scale))
                }
                // A pointer that is loaded again from one address is assumed to be unchanged.
                _ => strides.all(|stride| stride == Some(0)).then_some(0),
            };
            known.insert(Symbol::Result(*at), found);
        }
        known
    }
}

fn held(state: &State, place: &Place) -> Sum<Symbol> {
    state.get(place).cloned().unwrap_or_else(|| Sum::of(Symbol::Start(*place)))
}

fn merge(state: &mut State, other: &State, at: usize) {
    let places: Vec<_> = state.keys().chain(other.keys()).copied().collect();
    for place in places {
        if held(state, &place) != held(other, &place) {
            state.insert(place, Sum::of(Symbol::Merged(at, place)));
        }
    }
}
