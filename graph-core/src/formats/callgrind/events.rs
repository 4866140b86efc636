//! The events of a callgrind file: those that are counted, and those that are derived by a formula.

use crate::{
    Unit,
    formats::{ParseError, fields::decode_trimmed},
    stacks::{Costs, StackMetric},
};

#[derive(Default)]
pub(super) struct Events {
    names: Vec<String>,
    /// The event of each cost column.
    pub columns: Vec<usize>,
    /// The name and formula, such as `Ir + 10 * Bm`, of each derived event.
    formulas: Vec<(String, String)>,
}

impl Events {
    pub fn set_columns(&mut self, names: &[u8]) -> Result<(), ParseError> {
        self.columns.clear();
        for name in decode_trimmed(names).split_whitespace() {
            if self.find(name).is_none() {
                self.names.push(name.into());
            }
            self.columns.extend(self.find(name));
            StackMetric::check_count(self.columns.len().max(self.names.len()))?;
        }
        if self.columns.is_empty() { Err(ParseError::new("the events: header is empty")) } else { Ok(()) }
    }

    /// Parses `name = formula : long name`, whose last two parts are optional.
    pub fn define(&mut self, definition: &[u8]) -> Result<(), ParseError> {
        if let Some((name, formula)) =
            decode_trimmed(definition).split(':').next().and_then(|before| before.split_once('='))
            && self.formulas.iter().all(|existing| existing.0 != name.trim())
        {
            self.formulas.push((name.trim().into(), formula.into()));
        }
        Ok(StackMetric::check_count(self.formulas.len())?)
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|existing| existing == name)
    }

    /// The formulas whose events are all counted: a name, and each term's event and factor.
    fn derived(&self) -> impl Iterator<Item = (&str, Vec<(usize, f64)>)> {
        let term = |term: &str| {
            let (factor, name) = term.split_at(term.find(char::is_alphabetic)?);
            let factor = factor.trim_matches([' ', '*']);
            Some((self.find(name.trim())?, if factor.is_empty() { 1.0 } else { factor.parse::<u32>().ok()?.into() }))
        };
        self.formulas.iter().filter_map(move |(name, formula)| {
            let terms: Vec<_> = formula.split('+').map(term).collect::<Option<_>>()?;
            (terms.len() <= self.names.len()).then_some((name.as_str(), terms))
        })
    }

    /// The counted events, the derived events, and the call count if `has_calls`.
    pub fn metrics(&self, has_calls: bool) -> Vec<StackMetric> {
        let metric = |name: &str| match name {
            "Ir" => StackMetric::new(name, Unit::Named("instructions".into())),
            // Xdebug states the unit in the event's name.
            _ if name.ends_with("(bytes)") => StackMetric::new(name, Unit::Bytes),
            "Time_(10ns)" => StackMetric::new(name, Unit::Named("10ns".into())),
            "Time_(µs)" | "Time_(us)" => StackMetric::new(name, Unit::Named("µs".into())),
            _ => StackMetric::new(name, Unit::Named(name.into())),
        };
        let names = self.names.iter().map(String::as_str).chain(self.derived().map(|(name, _)| name));
        names.map(metric).chain(has_calls.then(StackMetric::calls)).collect()
    }

    /// A part's costs, in the order of [`Self::metrics`].
    pub fn costs(&self, mut costs: Vec<Costs>, calls: Costs) -> Vec<Costs> {
        costs.resize(self.names.len(), Costs::new());
        for (_, terms) in self.derived() {
            let term =
                |&(event, factor): &(usize, f64)| costs[event].iter().map(move |&(site, cost)| (site, factor * cost));
            costs.push(terms.iter().flat_map(term).collect());
        }
        costs.push(calls);
        costs
    }
}
