//! The methods that change a graph's data. `src/graph.ts` documents them.

use wasm_bindgen::prelude::*;

use crate::{
    graph::GraphState,
    profile_data,
    value::{Result, Value, check_number_count, create_range_error},
};

#[wasm_bindgen]
impl GraphState {
    pub fn push(&mut self, x: JsValue, costs: JsValue) -> Result<()> {
        let (x, costs) = (Value::new("x", x).to_number()?, Value::new("costs", costs));
        let convert = |cost: Value<'_>| cost.to_number().map(|number| (cost.name, number));
        let costs = costs.to_entries()?.into_iter().map(convert).collect::<Result<Vec<_>>>()?;
        self.profile.push(x, costs).map_err(create_range_error)
    }

    #[wasm_bindgen(js_name = loadColumns)]
    pub fn load_columns(&mut self, xs: JsValue, columns: JsValue, is_replacement: bool) -> Result<()> {
        let (xs, columns) = (Value::new("xs", xs), Value::new("columns", columns));
        let entries = columns.to_entries()?;
        check_total_length(entries.iter().chain([&xs]))?;
        let convert = |column: &Value<'_>| Ok((column.name.clone(), column.to_numbers()?));
        let (xs, columns) = (xs.to_numbers()?, entries.iter().map(convert).collect::<Result<Vec<_>>>()?);
        match is_replacement {
            true => self.profile.replace_columns(&xs, columns),
            false => self.profile.push_columns(&xs, columns),
        }
        .map_err(create_range_error)
    }

    #[wasm_bindgen(js_name = pushGap)]
    pub fn push_gap(&mut self) {
        self.profile.push_gap();
    }

    #[wasm_bindgen(js_name = pushReading)]
    pub fn push_reading(&mut self, name: JsValue, x: JsValue, level: JsValue) -> Result<()> {
        let [x, level] = [Value::new("x", x).to_number()?, Value::new("level", level).to_number()?];
        self.profile.push_reading(&convert_name(name)?, x, level).map_err(create_range_error)
    }

    #[wasm_bindgen(js_name = pushSeries)]
    pub fn push_series(&mut self, series: JsValue, is_complete: bool) -> Result<()> {
        let series = Value::new("series", series);
        let (entries, mut readings) = (series.to_entries()?, Vec::new());
        for entry in &entries {
            let [xs, levels] = entry.to_fields(["xs", "levels"])?;
            // The name, x and level of a reading take the space of three numbers.
            check_number_count(xs.get_length()?.saturating_add(readings.len()).saturating_mul(3))?;
            readings.extend(convert_points(&xs, &levels)?.map(|(x, level)| (entry.name.as_str(), x, level)));
        }
        match is_complete {
            true => self.profile.push_complete_series(readings),
            false => self.profile.push_readings(readings),
        }
        .map_err(create_range_error)
    }

    #[wasm_bindgen(js_name = endSeries)]
    pub fn end_series(&mut self, name: JsValue) -> Result<()> {
        self.profile.end_series(&convert_name(name)?);
        Ok(())
    }

    #[wasm_bindgen(js_name = pushLine)]
    pub fn push_line(&mut self, name: JsValue, x: JsValue, cost: JsValue) -> Result<()> {
        let [x, cost] = [Value::new("x", x).to_number()?, Value::new("cost", cost).to_number()?];
        self.profile.push_line(&convert_name(name)?, x, cost).map_err(create_range_error)
    }

    #[wasm_bindgen(js_name = extendLine)]
    pub fn extend_line(&mut self, name: JsValue, xs: JsValue, costs: JsValue) -> Result<()> {
        let points = convert_points(&Value::new("xs", xs), &Value::new("costs", costs))?;
        self.profile.extend_line(&convert_name(name)?, points).map_err(create_range_error)
    }

    #[wasm_bindgen(js_name = pushLineGap)]
    pub fn push_line_gap(&mut self, name: JsValue) -> Result<()> {
        self.profile.push_line_gap(&convert_name(name)?);
        Ok(())
    }

    pub fn mark(&mut self, x: JsValue, text: JsValue) -> Result<()> {
        let (x, text) = (Value::new("x", x).to_number()?, Value::new("text", text).to_text()?);
        self.profile.mark(x, text).map_err(create_range_error)
    }

    #[wasm_bindgen(js_name = markEstimated)]
    pub fn mark_estimated(&mut self) -> Result<()> {
        let index = self.profile.indices().next_back().ok_or_else(|| create_range_error("there is no sample"))?;
        self.profile.mark_estimated(index);
        Ok(())
    }

    pub fn rename(&mut self, name: JsValue, new_name: JsValue) -> Result<()> {
        let (name, new_name) = (convert_name(name)?, Value::new("newName", new_name).to_text()?);
        let centre = (self.profile.find(&name))
            .ok_or_else(|| create_range_error(format_args!("there is no centre called {name:?}")))?;
        self.profile.rename(centre, &new_name).map_err(create_range_error)
    }

    pub fn load(&mut self, data: JsValue) -> Result<()> {
        (self.profile, self.profile_settings) =
            profile_data::convert_profile(&Value::new("data", data), &self.profile_settings)?;
        Ok(())
    }

    #[wasm_bindgen(js_name = clearSamples)]
    pub fn clear_samples(&mut self) {
        self.profile.clear_samples();
    }

    pub fn clear(&mut self) {
        self.profile.clear();
    }
}

fn convert_name(name: JsValue) -> Result<String> {
    Value::new("name", name).to_text()
}

fn convert_points(xs: &Value<'_>, ys: &Value<'_>) -> Result<impl Iterator<Item = (f64, f64)> + use<>> {
    check_total_length([xs, ys].into_iter())?;
    xs.check_same_length(ys)?;
    Ok(xs.to_numbers()?.into_iter().zip(ys.to_numbers()?))
}

fn check_total_length<'a>(mut arrays: impl Iterator<Item = &'a Value<'a>>) -> Result<()> {
    check_number_count(arrays.try_fold(0, |total, array| array.get_length().map(|len| len.saturating_add(total)))?)
}
