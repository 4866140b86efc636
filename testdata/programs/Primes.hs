-- A time profile with recursion and a CAF.
import Data.List (foldl', sort)

isPrime :: Int -> Bool
isPrime n = all (\d -> n `mod` d /= 0) (takeWhile (\d -> d * d <= n) [2 ..])

fib :: Int -> Int
fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)

checksum :: [Int] -> Int
checksum = foldl' (+) 0 . sort . map (\n -> n * 7919 `mod` 1009)

main :: IO ()
main = print (length (filter isPrime [2 .. 60000]), fib 27, checksum [1 .. 50000])
