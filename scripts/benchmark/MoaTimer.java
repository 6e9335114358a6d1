import com.yahoo.labs.samoa.instances.Instance;
import java.util.ArrayList;
import java.util.List;
import moa.classifiers.Classifier;
import moa.options.ClassOption;
import moa.streams.ArffFileStream;

/**
 * Times MOA's test-then-train on rows that are already in memory.
 *
 * <p>Arguments: an ARFF file, a learner's MOA command line, and the number of runs. After a warm-up
 * it prints the best run's seconds and the number of right predictions.
 */
public class MoaTimer {
    private static final long WARM_UP_NANOSECONDS = 1_500_000_000L;

    public static void main(String[] arguments) throws Exception {
        ArffFileStream stream = new ArffFileStream(arguments[0], -1);
        stream.prepareForUse();
        List<Instance> rows = new ArrayList<>();
        while (stream.hasMoreInstances()) {
            rows.add(stream.nextInstance().getData());
        }

        long warmUntil = System.nanoTime() + WARM_UP_NANOSECONDS;
        while (System.nanoTime() < warmUntil) {
            Classifier learner = learner(arguments[1], stream);
            for (int row = 0; row < rows.size() && System.nanoTime() < warmUntil; row += 100) {
                correct(learner, rows.subList(row, Math.min(row + 100, rows.size())));
            }
        }

        long best = Long.MAX_VALUE;
        int correct = 0;
        for (int run = 0; run < Integer.parseInt(arguments[2]); run++) {
            Classifier learner = learner(arguments[1], stream);
            System.gc();
            long start = System.nanoTime();
            correct = correct(learner, rows);
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(best / 1e9 + " " + correct);
    }

    private static Classifier learner(String command, ArffFileStream stream) throws Exception {
        Classifier learner = (Classifier) ClassOption.cliStringToObject(command, Classifier.class, null);
        learner.prepareForUse();
        learner.setModelContext(stream.getHeader());
        return learner;
    }

    private static int correct(Classifier learner, List<Instance> rows) {
        int correct = 0;
        for (Instance row : rows) {
            if (moa.core.Utils.maxIndex(learner.getVotesForInstance(row)) == (int) row.classValue()) {
                correct++;
            }
            learner.trainOnInstance(row);
        }
        return correct;
    }
}
