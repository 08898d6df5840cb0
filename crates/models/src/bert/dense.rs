//! A dense layer, and the steps on single values that follow one. Each row is treated by itself.
//!
//! candle's own sum and GELU copy their input, and queue for a pool of threads that the whole
//! process shares. These work in place, on the caller's thread.

use std::f32::consts::FRAC_1_SQRT_2;

use candle_core::cpu::erf::erf_f32;
use candle_core::{CpuStorage, InplaceOp1, InplaceOp2, Layout, Result, Tensor, bail};
use candle_nn::VarBuilder;

/// Multiplies each row by a matrix, and adds a bias.
pub struct Dense {
    /// A row for each input. Laid out the other way, small products take a path of their own in
    /// candle, and a row's rounding would depend on how many rows came with it.
    weight: Tensor,
    bias: Tensor,
}

impl Dense {
    pub fn load(inputs: usize, outputs: usize, weights: VarBuilder<'_>) -> Result<Self> {
        let weight = weights.get((outputs, inputs), "weight")?.t()?.contiguous()?;
        Ok(Self { weight, bias: weights.get(outputs, "bias")? })
    }

    pub fn forward(&self, rows: &Tensor) -> Result<Tensor> {
        add(rows.matmul(&self.weight)?, &self.bias)
    }
}

/// Adds `addend` to `sum`, which shares its memory with no other tensor. One row is added to all.
pub fn add(sum: Tensor, addend: &Tensor) -> Result<Tensor> {
    sum.inplace_op2(addend, &Add)?;
    Ok(sum)
}

struct Add;

impl InplaceOp2 for Add {
    fn name(&self) -> &'static str {
        "add"
    }

    fn cpu_fwd(
        &self,
        sum: &mut CpuStorage,
        sum_layout: &Layout,
        addend: &CpuStorage,
        addend_layout: &Layout,
    ) -> Result<()> {
        let Some((start, end)) = addend_layout.contiguous_offsets() else {
            bail!("an addend must be contiguous")
        };
        let addend = &addend.as_slice::<f32>()?[start..end];
        for part in values_mut(sum, sum_layout)?.chunks_exact_mut(addend.len()) {
            for (value, more) in part.iter_mut().zip(addend) {
                *value += more;
            }
        }
        Ok(())
    }
}

/// How the activation function is computed.
#[derive(Clone, Copy)]
pub enum Gelu {
    /// As candle does, to the last bit.
    Exact,
    /// By a formula without branches, which the compiler applies to several values at once.
    Fast,
}

impl InplaceOp1 for Gelu {
    fn name(&self) -> &'static str {
        "gelu"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        let values = values_mut(storage, layout)?;
        match self {
            Self::Exact => gelu(values, erf_f32),
            Self::Fast => gelu(values, fast_erf),
        }
        Ok(())
    }
}

fn gelu(values: &mut [f32], erf: impl Fn(f32) -> f32) {
    for value in values {
        *value *= (erf(*value * FRAC_1_SQRT_2) + 1.0) * 0.5;
    }
}

/// The error function by formula 7.1.28 of Abramowitz and Stegun.
fn fast_erf(x: f32) -> f32 {
    /// From the sixth power down.
    const COEFFICIENTS: [f32; 7] =
        [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    // Beyond 4 the function is 1 in single precision.
    let size = x.abs().min(4.0);
    let polynomial = COEFFICIENTS.iter().fold(0.0, |sum, coefficient| sum * size + coefficient);
    (1.0 - polynomial.powi(16).recip()).copysign(x)
}

fn values_mut<'a>(storage: &'a mut CpuStorage, layout: &Layout) -> Result<&'a mut [f32]> {
    match (storage, layout.contiguous_offsets()) {
        (CpuStorage::F32(values), Some((start, end))) => Ok(&mut values[start..end]),
        _ => bail!("a tensor that changes in place must be contiguous and of single precision"),
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;

    #[test]
    fn exact_gelu_is_candles_and_fast_gelu_is_close() {
        let inputs: Vec<f32> = (-3000..3000).map(|step| step as f32 / 250.0).collect();
        let tensor = || Tensor::new(inputs.as_slice(), &Device::Cpu).unwrap();
        let activated = |gelu: Gelu| {
            let values = tensor();
            values.inplace_op1(&gelu).unwrap();
            values.to_vec1::<f32>().unwrap()
        };
        let expected = tensor().gelu_erf().unwrap().to_vec1::<f32>().unwrap();
        assert_eq!(activated(Gelu::Exact), expected);
        for (fast, exact) in activated(Gelu::Fast).iter().zip(&expected) {
            assert!((fast - exact).abs() < 3e-6, "{fast} is far from {exact}");
        }
    }
}
