//! Strict conversion of JavaScript values. Nothing is coerced, and each error names the value's path.

use std::fmt;

use costgraph_render::{Choice, Color};
use js_sys::{Array, Float64Array, Map, Promise, RangeError, Set, TypeError};
use wasm_bindgen::prelude::*;

/// The most numbers that one call copies into the module: 512 MiB of its 4 GiB address space.
pub const MAX_NUMBERS_PER_CALL: usize = 1 << 26;

/// The error is a JavaScript `Error`, which wasm-bindgen throws.
pub type Result<T, E = JsValue> = std::result::Result<T, E>;

// These run the caller's getters and iterators. An exception that is not caught here would unwind
// through the module and leave the graph borrowed.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Object, js_name = entries, catch)]
    fn get_own_entries(object: &JsValue) -> Result<Array>;
    #[wasm_bindgen(js_namespace = Array, js_name = from, catch)]
    fn collect_array(iterable: &JsValue) -> Result<Array>;
    #[wasm_bindgen(js_namespace = Reflect, js_name = get, catch)]
    fn get_property(object: &JsValue, key: &str) -> Result<JsValue>;
    #[wasm_bindgen(js_namespace = ArrayBuffer, js_name = isView)]
    fn is_buffer_view(value: &JsValue) -> bool;
}

/// Creates the `RangeError` for a value that has the right type but is not allowed.
pub fn create_range_error(message: impl fmt::Display) -> JsValue {
    RangeError::new(&message.to_string()).into()
}

/// A JavaScript value, and its path from the argument that contains it.
pub struct Value<'a> {
    pub raw: JsValue,
    /// The argument's name, or the key in `parent`.
    pub name: String,
    parent: Option<&'a Value<'a>>,
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parent {
            Some(parent) => write!(f, "{parent}.{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

impl<'a> Value<'a> {
    /// Wraps the argument called `name`.
    pub fn new(name: &str, raw: JsValue) -> Self {
        Self { raw, name: name.into(), parent: None }
    }

    /// Creates the `TypeError` for a value that is not `expected`.
    pub fn create_error(&self, expected: &str) -> JsValue {
        let actual = match (self.raw.as_string(), self.raw.as_f64()) {
            (Some(text), _) => format!("{:?}", text.chars().take(80).collect::<String>()),
            (_, Some(number)) => number.to_string(),
            _ if self.raw.is_null() => "null".into(),
            _ if self.raw.is_undefined() => "undefined".into(),
            _ if Array::is_array(&self.raw) => "an array".into(),
            _ => format!("of type {}", self.raw.js_typeof().as_string().unwrap_or_default()),
        };
        TypeError::new(&format!("{self} is {actual}, but must be {expected}")).into()
    }

    /// Creates the `TypeError` for a property that its object must not have.
    pub fn create_unknown_key_error(&self) -> JsValue {
        TypeError::new(&format!("{self} is not a known option")).into()
    }

    /// Converts with `convert`, unless the value is `null` or `undefined`.
    pub fn to_optional<T>(&self, convert: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        (!self.raw.is_null_or_undefined()).then(|| convert(self)).transpose()
    }

    pub fn to_bool(&self) -> Result<bool> {
        self.raw.as_bool().ok_or_else(|| self.create_error("true or false"))
    }

    pub fn to_number(&self) -> Result<f64> {
        self.raw.as_f64().filter(|number| !number.is_nan()).ok_or_else(|| self.create_error("a number"))
    }

    pub fn to_finite(&self) -> Result<f64> {
        self.to_number_where(f64::is_finite, "a finite number")
    }

    pub fn to_positive(&self) -> Result<f64> {
        self.to_number_where(|number| number > 0.0, "a number above 0")
    }

    /// Converts a non-negative integer.
    pub fn to_index(&self) -> Result<usize> {
        let is_index = |number| (number as usize) as f64 == number;
        Ok(self.to_number_where(is_index, "a non-negative integer")? as usize)
    }

    pub fn to_number_where(&self, is_valid: fn(f64) -> bool, expected: &str) -> Result<f64> {
        self.raw.as_f64().filter(|&number| is_valid(number)).ok_or_else(|| self.create_error(expected))
    }

    pub fn to_text(&self) -> Result<String> {
        self.raw.as_string().ok_or_else(|| self.create_error("a string"))
    }

    pub fn to_texts(&self) -> Result<Vec<String>> {
        self.to_elements()?.iter().map(Value::to_text).collect()
    }

    pub fn to_color(&self) -> Result<Color> {
        let color = self.raw.as_string().and_then(|text| text.parse().ok());
        color.ok_or_else(|| self.create_error("a colour of the form #rrggbb or #rrggbbaa"))
    }

    /// Converts the name of a [`Choice`].
    pub fn to_choice<T: Choice>(&self) -> Result<T> {
        self.to_named(&T::CHOICES.iter().map(|&(value, name, _)| (name, value)).collect::<Vec<_>>())
    }

    /// Converts one of the names in `table`.
    pub fn to_named<T: Copy>(&self, table: &[(&str, T)]) -> Result<T> {
        let text = self.raw.as_string();
        let found = table.iter().find(|(name, _)| Some(*name) == text.as_deref());
        found.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = table.iter().map(|(name, _)| format!("{name:?}")).collect();
            self.create_error(&format!("one of {}", names.join(", ")))
        })
    }

    /// Returns the property called `key`, which may be `undefined`.
    pub fn get(&'a self, key: &str) -> Result<Value<'a>> {
        if !self.raw.is_object() {
            return Err(self.create_error("an object"));
        }
        Ok(Value { raw: get_property(&self.raw, key)?, name: key.into(), parent: Some(self) })
    }

    /// Returns the properties called `keys`, or an error if the object has any other.
    pub fn to_fields<const N: usize>(&'a self, keys: [&str; N]) -> Result<[Value<'a>; N]> {
        let mut fields = keys.map(|key| Value { raw: JsValue::UNDEFINED, name: key.into(), parent: Some(self) });
        for entry in self.to_entries()? {
            let index = keys.iter().position(|key| *key == entry.name);
            let index = index.ok_or_else(|| entry.create_unknown_key_error())?;
            fields[index] = entry;
        }
        Ok(fields)
    }

    /// Returns the entries of a `Map`, or the own properties of an object that is not a collection.
    pub fn to_entries(&'a self) -> Result<Vec<Value<'a>>> {
        // `Object.entries` would return nothing for these, or their indices.
        let is_container = self.is_list() || self.raw.is_instance_of::<Set>() || self.raw.is_instance_of::<Promise>();
        if is_container || !self.raw.is_object() {
            return Err(self.create_error("a plain object or a Map"));
        }
        let pairs =
            if self.raw.is_instance_of::<Map>() { collect_array(&self.raw) } else { get_own_entries(&self.raw) }?;
        let convert = |pair: JsValue| {
            let pair: Array = pair.unchecked_into();
            let name = pair.get(0).as_string().ok_or_else(|| self.create_error("a Map whose keys are strings"))?;
            Ok(Value { raw: pair.get(1), name, parent: Some(self) })
        };
        pairs.iter().map(convert).collect()
    }

    /// Returns the elements of an array.
    pub fn to_elements(&'a self) -> Result<Vec<Value<'a>>> {
        if !Array::is_array(&self.raw) {
            return Err(self.create_error("an array"));
        }
        let wrap = |(index, raw): (usize, _)| Value { raw, name: index.to_string(), parent: Some(self) };
        Ok(collect_array(&self.raw)?.iter().enumerate().map(wrap).collect())
    }

    /// Returns the length of an array or typed array.
    pub fn get_length(&'a self) -> Result<usize> {
        let length = if self.is_list() { self.get("length")?.raw.as_f64() } else { None };
        length.map(|length| length as usize).ok_or_else(|| self.create_error("an array or typed array of numbers"))
    }

    /// Returns an error unless this array and `other` have the same length.
    pub fn check_same_length(&'a self, other: &'a Self) -> Result<()> {
        let [length, other_length] = [self.get_length()?, other.get_length()?];
        if length == other_length {
            return Ok(());
        }
        Err(create_range_error(format_args!("{self} has {length} elements, but {other} has {other_length}")))
    }

    /// Copies an array or typed array of numbers.
    pub fn to_numbers(&'a self) -> Result<Vec<f64>> {
        check_number_count(self.get_length()?)?;
        if let Some(array) = self.raw.dyn_ref::<Float64Array>() {
            // Copying from a detached buffer, whose length is 0, throws.
            return Ok(if array.length() == 0 { Vec::new() } else { array.to_vec() });
        }
        if is_buffer_view(&self.raw) && self.get("0")?.raw.as_f64().is_some() {
            return Ok(Float64Array::new(&self.raw).to_vec());
        }
        let convert = |(index, raw): (usize, JsValue)| {
            (raw.as_f64()).ok_or_else(|| Value::new(&format!("{self}[{index}]"), raw).create_error("a number"))
        };
        collect_array(&self.raw)?.iter().enumerate().map(convert).collect()
    }

    fn is_list(&self) -> bool {
        Array::is_array(&self.raw) || is_buffer_view(&self.raw)
    }
}

/// Refuses a call whose data could exhaust the module's memory, which would abort every graph.
pub fn check_number_count(count: usize) -> Result<()> {
    if count <= MAX_NUMBERS_PER_CALL {
        return Ok(());
    }
    Err(create_range_error(format_args!(
        "the data has {count} numbers, but the limit for one call is {MAX_NUMBERS_PER_CALL}"
    )))
}
