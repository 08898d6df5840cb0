//! Groups words that stand in like surroundings, so that what is learned of one serves the rest.
//!
//! This is k-means on the words' counts of contexts, with likelihood in place of distance.

/// How often a word was seen in each context: pairs of a context's number and a count.
pub type Contexts = Vec<(u32, f32)>;

const ROUNDS: usize = 12;

/// A cluster below `clusters` for each word. The words must come commonest first.
pub fn cluster(words: &[Contexts], contexts: usize, clusters: usize) -> Vec<usize> {
    // Seeds are spread over the common words, whose counts are reliable.
    let stride = (words.len().min(8000) / clusters).max(1);
    let mut assigned = vec![None; words.len()];
    for (cluster, seed) in assigned.iter_mut().step_by(stride).take(clusters).enumerate() {
        *seed = Some(cluster);
    }
    for _ in 0..ROUNDS {
        let likelihoods = log_likelihoods(words, &assigned, contexts, clusters);
        assigned = words.iter().map(|word| Some(likeliest(word, &likelihoods, clusters))).collect();
    }
    assigned.into_iter().flatten().collect()
}

/// The logarithm of each context's share in each cluster, context by context.
fn log_likelihoods(
    words: &[Contexts],
    assigned: &[Option<usize>],
    contexts: usize,
    clusters: usize,
) -> Vec<f32> {
    const SMOOTHING: f32 = 0.002;
    let mut counts = vec![SMOOTHING; contexts * clusters];
    let mut totals = vec![SMOOTHING * contexts as f32; clusters];
    for (word, cluster) in words.iter().zip(assigned) {
        let Some(cluster) = *cluster else { continue };
        // A common word counts for more than a rare one, but must not have a cluster to itself.
        let weight = word.iter().map(|&(_, count)| count).sum::<f32>().sqrt().recip();
        for &(context, count) in word {
            counts[context as usize * clusters + cluster] += count * weight;
            totals[cluster] += count * weight;
        }
    }
    counts.iter().zip(totals.iter().cycle()).map(|(count, total)| (count / total).ln()).collect()
}

fn likeliest(word: &Contexts, likelihoods: &[f32], clusters: usize) -> usize {
    let mut sums = vec![0.0; clusters];
    for &(context, count) in word {
        let row = &likelihoods[context as usize * clusters..][..clusters];
        for (sum, likelihood) in sums.iter_mut().zip(row) {
            *sum += count * likelihood;
        }
    }
    (0..clusters).max_by(|&one, &other| sums[one].total_cmp(&sums[other])).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_with_like_contexts_share_a_cluster() {
        let words =
            [vec![(0, 9.0)], vec![(1, 7.0), (2, 1.0)], vec![(1, 3.0), (2, 3.0)], vec![(0, 2.0)]];
        assert_eq!(cluster(&words, 3, 2), [0, 1, 1, 0]);
    }
}
