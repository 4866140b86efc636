//! Seeded call stacks, and files that hold them.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

const FUNCTION_COUNT: usize = 5000;
const MAX_DEPTH: usize = 32;

/// Distinct stacks that share prefixes, as those of a program do.
pub struct StackSet {
    names: Vec<String>,
    stacks: Vec<Vec<u16>>,
    random: fastrand::Rng,
}

impl StackSet {
    /// Each stack is a prefix of an earlier one, followed by one to four random functions.
    pub fn new(count: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(7);
        let names =
            (0..FUNCTION_COUNT).map(|index| format!("service::module_{}::handle_{index}", index % 97)).collect();
        let (mut stacks, mut seen) = (vec![Vec::from_iter(0..8)], HashSet::new());
        while stacks.len() < count {
            let base: &Vec<u16> = &stacks[random.usize(..stacks.len())];
            let kept_count = (base.len() - random.usize(..=3)).clamp(2, MAX_DEPTH - 4);
            let mut stack = base[..kept_count.min(base.len())].to_vec();
            stack.extend((0..random.usize(1..=4)).map(|_| random.u16(8..FUNCTION_COUNT as u16)));
            stack.extend((stack.len()..4).map(|index| index as u16));
            if seen.insert(stack.clone()) {
                stacks.push(stack);
            }
        }
        Self { names, stacks, random }
    }

    /// The functions of the stack at `index`, outermost first.
    pub fn get_stack(&self, index: usize) -> impl DoubleEndedIterator<Item = &str> {
        self.stacks[index].iter().map(|&function| self.names[usize::from(function)].as_str())
    }

    /// The index of a random stack. A few are hot and most are rare: the first tenth gets about half of the samples.
    pub fn sample_index(&mut self) -> usize {
        (self.random.f64().powi(3) * self.stacks.len() as f64) as usize
    }

    /// Writes a line for each stack.
    pub fn write_folded(&self, path: &Path) -> io::Result<()> {
        let mut out = BufWriter::new(File::create(path)?);
        let mut lines: Vec<_> = (0..self.stacks.len())
            .map(|index| format!("{} {}", Vec::from_iter(self.get_stack(index)).join(";"), 1 + 100_000 / (index + 10)))
            .collect();
        // The tools that fold stacks sort them.
        lines.sort_unstable();
        lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        out.flush()
    }

    /// Writes `sample_count` samples as `perf script` does.
    pub fn write_perf(&mut self, path: &Path, sample_count: usize) -> io::Result<()> {
        let mut out = BufWriter::new(File::create(path)?);
        for sample in 0..sample_count {
            writeln!(out, "service  8196 {:12.6}:    1003009 cpu-clock:u: ", 600.0 + sample as f64 / 997.0)?;
            let index = self.sample_index();
            for &function in self.stacks[index].iter().rev() {
                let (name, offset) = (&self.names[usize::from(function)], self.random.usize(1..5) * 23);
                writeln!(
                    out,
                    "\t{:16x} {name}+{offset:#x} (/usr/bin/service)",
                    0x1000 * usize::from(function) + offset
                )?;
            }
            writeln!(out)?;
        }
        out.flush()
    }
}
